/* The role that samples summaries. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "common/base/array.h"
#include "common/format/clock.h"
#include "helpers/observer/role_lock.h"
#include "helpers/observer/sampled_file.h"

enum {
	SHORTEST_INTERVAL_NS = 400000,
	LONGEST_INTERVAL_NS = 2000000, /* unless threads are many */
	INTERVALS_PER_AGE = 1000,      /* between those limits: the run so far, divided by this */
	INTERVAL_NS_PER_FILE = 4000,   /* about forty times what polling a file takes */
	INTERVAL_NS_PER_CHECK = 100000,
	GRACE_NS = 1000000000, /* how long a claimed stream may take to create its files */
	LONGEST_RETRY_NS = 50000000,
};

/* One program image: exec starts another. Its files end together, so checking one is enough. */
struct sampled_process {
	struct sampled_process *next;
	struct sampled_file *files;
	uint32_t pid; /* 0 if it is unknown, or from another PID namespace */
	uint64_t image;
	uint64_t alive_round; /* the last round of checks in which it was known to be alive */
	bool is_dead;
};

/* A stream whose number has been claimed, but whose summary file is not there yet. */
struct pending_stream {
	uint32_t number;
	uint64_t since_ns;
	uint64_t retry_ns;
};

struct sampler {
	const struct role_lock *lock;
	struct sampled_process *processes;
	struct pending_stream *pending;
	uint32_t pending_count;
	uint32_t next_stream;
	size_t file_count;
	uint64_t round;
	uint64_t busy_since_ns;
	uint64_t now_ns;
	uint64_t interval_ns;
};

static bool add_file(struct sampler *sampler, uint32_t number)
{
	struct sampled_file *file = sampled_file_open(number);
	struct sampled_process *process = sampler->processes;

	if (!file)
		return false;
	/* A file from before this sampler started may have no writer any more. */
	if (!sampled_file_is_held(file)) {
		sampled_file_close(file);
		return true;
	}
	while (process &&
	       !(file->pid && process->pid == file->pid && process->image == file->image))
		process = process->next;
	if (!process) {
		if (!(process = malloc(sizeof *process)))
			exit(1);
		*process = (struct sampled_process){ .next = sampler->processes,
						     .pid = file->pid,
						     .image = file->image };
		sampler->processes = process;
	}
	file->next = process->files;
	process->files = file;
	if (!sampler->file_count++)
		sampler->busy_since_ns = sampler->now_ns;
	return true;
}

static bool is_still_pending(struct sampler *sampler, struct pending_stream *pending)
{
	uint64_t waited_ns = sampler->now_ns - pending->since_ns;

	if (sampler->now_ns < pending->retry_ns)
		return true;
	pending->retry_ns = sampler->now_ns + MIN(waited_ns / 8, LONGEST_RETRY_NS);

	bool may_appear = waited_ns < GRACE_NS || sampled_file_may_appear(pending->number);

	return !add_file(sampler, pending->number) && may_appear;
}

static void find_new_files(struct sampler *sampler)
{
	uint32_t claimed =
		__atomic_load_n(&sampler->lock->status->streams_claimed, __ATOMIC_RELAXED);

	for (; sampler->next_stream < claimed; sampler->next_stream++) {
		if (!array_make_room(&sampler->pending, sampler->pending_count,
				     sizeof *sampler->pending))
			exit(1);
		sampler->pending[sampler->pending_count++] =
			(struct pending_stream){ sampler->next_stream, sampler->now_ns, 0 };
	}
	for (uint32_t i = sampler->pending_count; i--;)
		if (!is_still_pending(sampler, &sampler->pending[i]))
			sampler->pending[i] = sampler->pending[--sampler->pending_count];
}

static void drop_file(struct sampler *sampler, struct sampled_file **link)
{
	struct sampled_file *file = *link;

	*link = file->next;
	sampled_file_close(file);
	sampler->file_count--;
}

static void poll_process(struct sampler *sampler, struct sampled_process *process)
{
	for (struct sampled_file **link = &process->files, *file; (file = *link);) {
		enum activity activity = sampled_file_poll(file);

		if (activity == ACTIVITY_FILE_BROKEN) {
			drop_file(sampler, link);
			continue;
		}
		if (activity == ACTIVITY_MOVED) {
			/* If it seemed dead, its pid belongs to another namespace. */
			if (process->is_dead)
				process->pid = 0;
			process->is_dead = false;
			process->alive_round = sampler->round;
		}
		link = &file->next;
	}
}

/* A zombie counts as dead. */
static bool has_died(uint32_t pid)
{
	struct pollfd pidfd = { .fd = (int)syscall(SYS_pidfd_open, pid, 0), .events = POLLIN };

	if (pidfd.fd < 0)
		return errno == ESRCH;

	bool died = poll(&pidfd, 1, 0) > 0;

	close(pidfd.fd);
	return died;
}

static bool has_later_image(const struct sampler *sampler, const struct sampled_process *process)
{
	for (const struct sampled_process *later = sampler->processes; later != process;
	     later = later->next)
		if (later->pid == process->pid && later->image > process->image)
			return true;
	return false;
}

/* The locks alone do not tell: a forked child may keep those of a process that has died. */
static void check_liveness(struct sampler *sampler, struct sampled_process *process)
{
	while (process->files && !sampled_file_is_held(process->files))
		drop_file(sampler, &process->files);
	if (process->files && process->pid && !process->is_dead &&
	    (has_died(process->pid) || has_later_image(sampler, process))) {
		/* Takes its last changes now, or they would later pass for a sign of life. */
		poll_process(sampler, process);
		process->is_dead = true;
	}
	process->alive_round = sampler->round;
}

static void charge(const struct sampler *sampler, struct sampled_process *process,
		   uint64_t elapsed_ns)
{
	for (struct sampled_file *file = process->files; file; file = file->next) {
		/* Even if this sample is late, a new file's thread may have only just started. */
		uint64_t share_ns =
			file->is_new ? MIN(elapsed_ns, 2 * sampler->interval_ns) : elapsed_ns;

		if (!process->is_dead)
			sampled_file_charge(file, share_ns, sampler->file_count);
		file->is_new = false;
	}
}

/* A liveness check costs system calls, so idle processes are checked in turn. */
static void sample(struct sampler *sampler, uint64_t elapsed_ns)
{
	uint64_t checks_left = 1 + elapsed_ns / INTERVAL_NS_PER_CHECK;
	bool all_are_checked = true;

	for (struct sampled_process *process = sampler->processes; process; process = process->next)
		poll_process(sampler, process);
	for (struct sampled_process **link = &sampler->processes, *process; (process = *link);) {
		if (process->alive_round < sampler->round && checks_left) {
			check_liveness(sampler, process);
			checks_left--;
		}
		all_are_checked &= process->alive_round == sampler->round;
		charge(sampler, process, elapsed_ns);
		if (process->files) {
			link = &process->next;
		} else {
			*link = process->next;
			free(process);
		}
	}
	sampler->round += all_are_checked;
}

/* The time is random, so that samples do not fall in step with a periodic program. */
static void sleep_randomly(struct sampler *sampler)
{
	uint64_t by_age_ns = (sampler->now_ns - sampler->busy_since_ns) / INTERVALS_PER_AGE;

	sampler->interval_ns = MAX(MIN(MAX(by_age_ns, SHORTEST_INTERVAL_NS), LONGEST_INTERVAL_NS),
				   sampler->file_count * INTERVAL_NS_PER_FILE);

	uint64_t sleep_ns = sampler->interval_ns / 2 + random() % sampler->interval_ns;

	nanosleep(&(struct timespec){ sleep_ns / NS_PER_SECOND, sleep_ns % NS_PER_SECOND }, NULL);
}

static bool save(const struct role_lock *lock, const struct sampler_state *state)
{
	return pwrite(lock->fd, state, sizeof *state, 0) == sizeof *state;
}

void sampler_run(const struct role_lock *lock)
{
	struct sampler_state state;

	if (pread(lock->fd, &state, sizeof state, 0) != sizeof state)
		state = (struct sampler_state){ 0 };
	state.begun++;
	save(lock, &state);

	struct sampler sampler = { .lock = lock, .next_stream = state.first_stream, .round = 1 };

	sampler.now_ns = sampler.busy_since_ns = monotonic_ns();
	srandom(sampler.now_ns);
	report_startup("");
	while (sampler.processes || !role_lock_none_watched(lock)) {
		uint64_t before_ns = sampler.now_ns;

		sleep_randomly(&sampler);
		sampler.now_ns = monotonic_ns();
		find_new_files(&sampler);
		sample(&sampler, sampler.now_ns - before_ns);
	}
	free(sampler.pending);
	state.first_stream = sampler.next_stream;
	state.finished++;
	save(lock, &state);
}
