#include "runtime/session/observer.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "common/format/observer_format.h"
#include "runtime/session/installed.h"
#include "runtime/sys/detached.h"
#include "runtime/sys/kernel.h"
#include "runtime/sys/proc.h"

enum {
	STARTUP_TIMEOUT_MS = 10000,
	RELEASE_PAUSE_NS = 50000,
	RELEASE_TIMEOUT_NS = 500000000,
	JOINING_TIMEOUT_NS = 2000000000,
	MAX_GENERATIONS = 64
};

/* It may have --max-size of streams left to add up. */
#define ADDER_TIMEOUT_NS 60000000000

/* Keeps the ROLE_WATCHED lock without a descriptor: across fork, until exec or exit. */
static void *lock_mapping;
static int64_t own_collector_role; /* or 0 */

static long open_in(const struct recording *recording, const char *name, int flags)
{
	char path[PATH_MAX];

	snprintf(path, sizeof path, "%s/%s", recording->folder, name);
	return kernel_open_private(AT_FDCWD, path, O_RDWR | O_NOFOLLOW | flags);
}

static bool is_taken(long fd, int64_t role)
{
	struct flock lock = observer_lock(role, F_WRLCK);

	return kernel_call(SYS_fcntl, fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/* An exiting observer holds this lock exclusively, so any observer found afterwards will stay. */
static long lock_as_watched(long fd)
{
	struct flock lock = observer_lock(ROLE_WATCHED, F_RDLCK);
	long result;

	while ((result = kernel_call(SYS_fcntl, fd, F_OFD_SETLKW, &lock)) == -EINTR)
		continue;
	if (result == 0 && !(lock_mapping = kernel_map(1, MAP_SHARED, (int)fd)))
		return -ENOMEM;
	return result;
}

/* The observer sends one string: the reason for its failure, or an empty one once it runs. */
static int await_startup(int channel, const char *program, struct error *error)
{
	struct pollfd wanted = { .fd = channel, .events = POLLIN };
	long result;

	while ((result = kernel_poll(&wanted, STARTUP_TIMEOUT_MS)) == -EINTR)
		continue;
	*error = (struct error){ 0 };
	if (result <= 0 ||
	    kernel_call(SYS_read, channel, error->message, sizeof error->message - 1) <= 0)
		return error_set(error, 0, "%s did not start; install ctrace again", program);
	return error->message[0] ? -1 : 0;
}

static int start(const char *const *arguments, struct error *error)
{
	int channel[2] = { -1, -1 };
	long result = kernel_call(SYS_pipe2, channel, O_CLOEXEC);

	if (result == 0)
		result = detached_start(arguments, (const char *[]){ NULL }, channel[1],
					lock_mapping, 1);
	kernel_call(SYS_close, channel[1]);
	result = result ? error_set(error, (int)-result, "cannot start %s", arguments[0])
			: await_startup(channel[0], arguments[0], error);
	kernel_call(SYS_close, channel[0]);
	return (int)result;
}

/* The same options give the same hash in every process. */
static uint64_t hash_of(const char *options)
{
	uint64_t hash = 0;

	for (; *options; options++)
		hash = (hash + (uint8_t)*options) * 0x9e3779b97f4a7c15;
	return hash;
}

static bool join_listed(long fd, const struct writer_entry *wanted, struct buffers *buffers)
{
	struct writer_entry entry = { 0 };

	for (size_t at = 0; kernel_call(SYS_pread64, fd, &entry, sizeof entry, at) == sizeof entry;
	     at += sizeof entry)
		if (entry.options_hash == wanted->options_hash &&
		    entry.buffers.bytes <= wanted->buffers.bytes &&
		    (!entry.pid_namespace || entry.pid_namespace == wanted->pid_namespace) &&
		    buffers_join(buffers, &entry.buffers) == 0)
			return true;
	return false;
}

/* Its holder may have been stopped, and a second writer does no harm. */
static void lock_for_joining(long fd)
{
	struct flock lock = observer_lock(WRITER_LIST_JOINING, F_WRLCK);

	for (int64_t waited_ns = 0; waited_ns < JOINING_TIMEOUT_NS &&
				    kernel_call(SYS_fcntl, fd, F_OFD_SETLK, &lock) == -EAGAIN;) {
		int64_t pause_ns = RELEASE_PAUSE_NS + waited_ns / 16;

		kernel_sleep(pause_ns);
		waited_ns += pause_ns;
	}
}

/* The buffers must leave a program that has few addresses nearly all of them. */
static uint64_t affordable_bytes(const struct settings *settings)
{
	uint64_t share = kernel_address_space_limit() / ADDRESS_SPACE_SHARE;

	return MAX(MIN(settings->buffer_size, share), MIN_BUFFER_BYTES) & -BUFFERS_HEADER_AT;
}

static struct writer_entry wanted_writer(const struct settings *settings, const char *options)
{
	return (struct writer_entry){ .buffers.bytes = affordable_bytes(settings),
				      .options_hash = hash_of(options),
				      .pid_namespace = kernel_pid_namespace() };
}

bool observer_find_writer(const struct recording *recording, const struct settings *settings,
			  const char *options, struct buffers *buffers)
{
	struct writer_entry wanted = wanted_writer(settings, options);
	long fd = open_in(recording, WRITER_LIST_FILE, 0);
	bool is_found = fd >= 0 && join_listed(fd, &wanted, buffers);

	if (fd >= 0)
		kernel_call(SYS_close, fd);
	return is_found;
}

static int start_writer(const struct recording *recording, const struct writer_entry *wanted,
			const char *options, enum writer_kind kind, const char *runtime_folder,
			struct error *error)
{
	char program[PATH_MAX], numbers[96];

	snprintf(numbers, sizeof numbers, "%d %d %" PRIu64 " %" PRIu64, kind,
		 (int)kernel_call(SYS_getpid), wanted->buffers.bytes, wanted->options_hash);
	if (installed_file(program, runtime_folder, OBSERVER_PROGRAM, error))
		return -1;
	return start(
		(const char *[]){ program, "write", recording->folder, numbers, options, NULL },
		error);
}

int observer_join_writer(const struct recording *recording, const struct settings *settings,
			 const char *options, enum writer_kind kind, const char *runtime_folder,
			 struct buffers *buffers, struct error *error)
{
	struct writer_entry wanted = wanted_writer(settings, options);
	long fd = open_in(recording, WRITER_LIST_FILE, O_CREAT);
	int result = 0;

	if (fd < 0)
		return error_set(error, (int)-fd, "cannot open %s/" WRITER_LIST_FILE,
				 recording->folder);
	/* No writer exits while this is held. */
	lock_for_joining(fd);
	if (!join_listed(fd, &wanted, buffers) &&
	    !(result = start_writer(recording, &wanted, options, kind, runtime_folder, error)) &&
	    !join_listed(fd, &wanted, buffers))
		result = error_set(error, 0,
				   "cannot map the shared memory of " OBSERVER_PROGRAM
				   "; allow shmat, or raise 'ulimit -v'");
	kernel_call(SYS_fcntl, fd, F_OFD_SETLK, &(struct flock){ .l_type = F_UNLCK });
	kernel_call(SYS_close, fd);
	return result;
}

/* An ancestor's collector covers this process too. An orphan gets a second, harmless one. */
static bool has_collector(long fd, int pid)
{
	own_collector_role = collector_role(pid, proc_stat_of(pid).start_time);
	for (int generation = 0; pid && generation <= MAX_GENERATIONS; generation++) {
		struct proc_stat stat = proc_stat_of(pid);

		if (is_taken(fd, collector_role(pid, stat.start_time)))
			return true;
		pid = stat.parent;
	}
	return false;
}

static int start_missing(long fd, const struct recording *recording,
			 const struct settings *settings, int pid, const char *runtime_folder,
			 struct error *error)
{
	char program[PATH_MAX], role[24], max_size[24];
	const char *folder = recording->folder;
	const char *summed = settings->summary ? "summed" : NULL;
	const struct {
		bool is_missing;
		const char *arguments[7];
	} observers[] = {
		{ settings->summary && !is_taken(fd, ROLE_ADDER),
		  { program, "add", folder, max_size } },
		{ settings->cpu && !has_collector(fd, pid),
		  { program, "collect", folder, role, max_size, summed } },
	};

	/* An observer must not inherit this descriptor's lock, even for a moment. */
	kernel_call(SYS_close, fd);
	snprintf(role, sizeof role, "%" PRId64, own_collector_role);
	snprintf(max_size, sizeof max_size, "%" PRIu64, settings->max_size);
	for (size_t i = 0; i < sizeof observers / sizeof *observers; i++)
		if (observers[i].is_missing &&
		    (installed_file(program, runtime_folder, OBSERVER_PROGRAM, error) ||
		     start(observers[i].arguments, error)))
			return -1;
	return 0;
}

int observer_ensure(const struct recording *recording, const struct settings *settings, int pid,
		    const char *runtime_folder, struct error *error)
{
	if (!settings->summary && !settings->cpu)
		return 0;

	long fd = open_in(recording, OBSERVER_FILE, O_CREAT);
	long result = fd < 0 ? fd : lock_mapping ? 0 : lock_as_watched(fd);

	if (!result)
		return start_missing(fd, recording, settings, pid, runtime_folder, error);
	if (fd >= 0)
		kernel_call(SYS_close, fd);
	return error_set(error, (int)-result, "cannot lock %s/" OBSERVER_FILE, recording->folder);
}

/* Only a shared lock counts: an exiting observer holds an exclusive one. */
static bool others_are_watched(long fd)
{
	struct flock lock = observer_lock(ROLE_WATCHED, F_WRLCK);

	return kernel_call(SYS_fcntl, fd, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_RDLCK;
}

static void await_exit(long fd, int64_t role, int64_t timeout_ns)
{
	for (int64_t waited_ns = 0;
	     waited_ns < timeout_ns && !others_are_watched(fd) && is_taken(fd, role);) {
		int64_t pause_ns = RELEASE_PAUSE_NS + waited_ns / 128;

		kernel_sleep(pause_ns);
		waited_ns += pause_ns;
	}
}

void observer_release(const struct recording *recording)
{
	long fd = lock_mapping ? open_in(recording, OBSERVER_FILE, 0) : -1;

	kernel_free(lock_mapping, 1);
	lock_mapping = NULL;
	if (fd < 0)
		return;

	struct flock waiting = observer_lock(ROLE_WAITING, F_RDLCK);

	kernel_call(SYS_fcntl, fd, F_OFD_SETLK, &waiting);
	kernel_wake_all(&recording->status->streams_claimed);
	await_exit(fd, ROLE_ADDER, ADDER_TIMEOUT_NS);
	if (own_collector_role)
		await_exit(fd, own_collector_role, RELEASE_TIMEOUT_NS);
	kernel_call(SYS_close, fd);
}
