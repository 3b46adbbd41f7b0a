#include "runtime/session/observer.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "common/format/observer_format.h"
#include "runtime/sys/detached.h"
#include "runtime/sys/installed.h"
#include "runtime/sys/kernel.h"
#include "runtime/sys/proc.h"

enum {
	PATIENCE_MS = 10000,
	RELEASE_PAUSE_NS = 50000,
	RELEASE_PAUSES = 10000,
	MOST_ANCESTORS = 64
};

/* Keeps the ROLE_WATCHED lock with no descriptor: through fork, until exec or exit. */
static void *hold;
static int64_t observer_role;

static long open_meeting_place(const struct recording *recording, int flags)
{
	char path[PATH_MAX];

	snprintf(path, sizeof path, "%s/" OBSERVER_FILE, recording->folder);
	return kernel_open_private(AT_FDCWD, path, O_RDWR | O_NOFOLLOW | flags);
}

static bool is_taken(long fd, int64_t role)
{
	struct flock lock = observer_lock(role, F_WRLCK);

	return kernel_call(SYS_fcntl, fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/* An observer that is ending has the lock, so one that is seen after this will stay. */
static long join_the_watched(long fd)
{
	struct flock lock = observer_lock(ROLE_WATCHED, F_RDLCK);
	long result;

	while ((result = kernel_call(SYS_fcntl, fd, F_OFD_SETLKW, &lock)) == -EINTR)
		continue;
	if (result == 0 && !(hold = kernel_map(1, MAP_SHARED, (int)fd, 0)))
		return -ENOMEM;
	return result;
}

/* Its answer is a string: why it failed, or an empty one once it is at work. */
static int await_answer(int line, const char *program, struct error *error)
{
	struct pollfd wanted = { .fd = line, .events = POLLIN };
	long result;

	while ((result = kernel_poll(&wanted, PATIENCE_MS)) == -EINTR)
		continue;
	*error = (struct error){ 0 };
	if (result <= 0 ||
	    kernel_call(SYS_read, line, error->message, sizeof error->message - 1) <= 0)
		return error_set(error, 0, "%s did not start; install ctrace again", program);
	return error->message[0] ? -1 : 0;
}

static int start(const char *const *arguments, struct error *error)
{
	int line[2] = { -1, -1 };
	long result = kernel_call(SYS_pipe2, line, O_CLOEXEC);

	if (result == 0)
		result = detached_start(arguments, (const char *[]){ NULL }, line[1], hold, 1);
	kernel_call(SYS_close, line[1]);
	result = result ? error_set(error, (int)-result, "cannot start %s", arguments[0])
			: await_answer(line[0], arguments[0], error);
	kernel_call(SYS_close, line[0]);
	return (int)result;
}

/* Replaces *pid with its parent's, or 0. */
static int64_t role_of_tree(int *pid)
{
	struct proc_stat stat = proc_stat_of(*pid);
	int64_t role = gatherer_role(*pid, stat.start_time);

	*pid = stat.parent;
	return role;
}

/* Children inherit the watch. An orphan gets a second observer, which does no harm. */
static bool is_gathered(long fd)
{
	int pid = (int)kernel_call(SYS_getpid);

	observer_role = role_of_tree(&pid);
	if (is_taken(fd, observer_role))
		return true;
	for (int generation = 0; pid && generation < MOST_ANCESTORS; generation++)
		if (is_taken(fd, role_of_tree(&pid)))
			return true;
	return false;
}

int observer_ensure(const struct recording *recording, const struct settings *settings,
		    const char *runtime_folder, struct error *error)
{
	if (!settings->summary && !settings->cpu)
		return 0;
	observer_role = ROLE_SAMPLER;

	long fd = open_meeting_place(recording, O_CREAT);
	long result = fd < 0 ? fd : join_the_watched(fd);
	bool is_observed =
		result == 0 && (settings->summary ? is_taken(fd, ROLE_SAMPLER) : is_gathered(fd));

	if (fd >= 0)
		kernel_call(SYS_close, fd);
	if (result)
		return error_set(error, (int)-result, "cannot lock %s/" OBSERVER_FILE,
				 recording->folder);
	if (is_observed)
		return 0;

	char program[PATH_MAX], role[24], max_size[24];
	const char *sampler[] = { program, "sample", recording->folder, NULL };
	const char *gatherer[] = { program, "gather", recording->folder, role, max_size, NULL };

	if (installed_file(program, runtime_folder, OBSERVER_PROGRAM, error))
		return -1;
	snprintf(role, sizeof role, "%" PRId64, observer_role);
	snprintf(max_size, sizeof max_size, "%" PRIu64, settings->max_size);
	return start(settings->summary ? sampler : gatherer, error);
}

/* An observer that is ending has the lock too, but not as a shared one. */
static bool others_are_watched(long fd)
{
	struct flock lock = observer_lock(ROLE_WATCHED, F_WRLCK);

	return kernel_call(SYS_fcntl, fd, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_RDLCK;
}

void observer_release(const struct recording *recording)
{
	long fd = hold ? open_meeting_place(recording, 0) : -1;

	kernel_free(hold, 1);
	hold = NULL;
	if (fd < 0)
		return;
	for (int i = 0;
	     i < RELEASE_PAUSES && !others_are_watched(fd) && is_taken(fd, observer_role); i++)
		kernel_call(SYS_nanosleep, (&(struct timespec){ .tv_nsec = RELEASE_PAUSE_NS }));
	kernel_call(SYS_close, fd);
}
