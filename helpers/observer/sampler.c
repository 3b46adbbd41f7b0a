/* The role that asks for samples. The threads take them themselves, at their next probe. */
#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/base/array.h"
#include "common/format/clock.h"
#include "common/format/counter_format.h"
#include "helpers/observer/role_lock.h"
#include "helpers/observer/timer_choice.h"
#include "runtime/sys/clock.h"

enum {
	SHORTEST_INTERVAL_NS =
		350000, /* in a virtual machine, more wake-ups slow the program down */
	LONGEST_INTERVAL_NS = 2000000, /* unless threads are many */
	INTERVALS_PER_AGE = 10000,     /* between those limits: the run so far, divided by this */
	INTERVAL_NS_PER_FILE = 4000,   /* about forty times what asking takes */
	IDLE_NS = 10000000,
	ROUNDS_PER_CHECK = 16,
	TIMER_PERIOD_PERCENT = 140, /* of the interval: an interrupt costs more than a sample */
	GRACE_NS = 1000000000,      /* how long a claimed file may take to appear */
};

struct counter_file {
	char name[32];
	uint64_t claimed_ns;
	struct counter_header *header; /* NULL until the file is there */
	struct timer_choice choice;
};

struct sampler {
	struct counter_file *files;
	uint32_t file_count;
	uint32_t next_number;
	uint64_t round;
	uint64_t busy_since_ns;
	uint64_t now_ns;
	uint32_t interval_ns;
};

/* Someone has truncated a file. Zeros take its place, and the file is dropped when it is unlocked.
 */
static void on_bus_error(int number, siginfo_t *info, void *context)
{
	uintptr_t page = (uintptr_t)info->si_addr & -(uintptr_t)machine_page_bytes();

	(void)number, (void)context;
	if (mmap((void *)page, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
		 -1, 0) == MAP_FAILED)
		_exit(1);
}

static int open_file(const char *name)
{
	return open(name, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
}

static struct counter_header *map_header(const char *name)
{
	struct counter_header header;
	int fd = open_file(name);
	void *mapping = MAP_FAILED;

	if (fd < 0)
		return NULL;
	if (read(fd, &header, sizeof header) == sizeof header && header.magic == COUNTER_FILE_MAGIC)
		mapping = mmap(NULL, sizeof header, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	return mapping == MAP_FAILED ? NULL : mapping;
}

static bool has_writer(const char *name)
{
	int fd = open_file(name);

	if (fd < 0)
		return errno != ENOENT;

	bool is_locked = flock(fd, LOCK_EX | LOCK_NB) < 0;

	close(fd);
	return is_locked;
}

static void find_new_files(struct sampler *sampler, uint32_t claimed)
{
	for (; sampler->next_number < claimed; sampler->next_number++) {
		if (!array_make_room(&sampler->files, sampler->file_count, sizeof *sampler->files))
			exit(1);
		if (!sampler->file_count)
			sampler->busy_since_ns = sampler->now_ns;

		struct counter_file *file = &sampler->files[sampler->file_count++];

		*file = (struct counter_file){ .claimed_ns = sampler->now_ns };
		snprintf(file->name, sizeof file->name, COUNTER_FILE_PREFIX "%u",
			 sampler->next_number);
	}
}

/* A check costs system calls, so the files take turns. */
static void drop_one_if_final(struct sampler *sampler)
{
	struct counter_file *file =
		&sampler->files[sampler->round / ROUNDS_PER_CHECK % sampler->file_count];

	if ((!file->header && sampler->now_ns - file->claimed_ns < GRACE_NS) ||
	    has_writer(file->name))
		return;
	if (file->header)
		munmap(file->header, sizeof *file->header);
	cpu_timer_close(file->choice.timer);
	*file = sampler->files[--sampler->file_count];
}

static void make_request(const struct sampler *sampler, struct counter_file *file)
{
	struct counter_header *header = file->header;

	timer_choice_update(&file->choice, header->tid, file->name,
			    sampler->interval_ns / 100 * TIMER_PERIOD_PERCENT);
	if (file->choice.timer)
		cpu_timer_hand_over(file->choice.timer, header, sampler->now_ns);
	else
		header->timer_period_ns = 0;
	header->interval_ns = sampler->interval_ns;
	__atomic_store_n(&header->asked_ticks, clock_ticks(), __ATOMIC_RELEASE);
}

/*
 * A thread that has not answered yet has passed no probe since, so the earlier request stays. Its
 * wait is measured, and needs no timer samples.
 */
static void ask(const struct sampler *sampler, struct counter_file *file)
{
	if (!__atomic_load_n(&file->header->asked_ticks, __ATOMIC_ACQUIRE))
		make_request(sampler, file);
	else if (file->choice.timer)
		cpu_timer_drop_samples(file->choice.timer);
	__atomic_store_n(&file->header->limit, 0, __ATOMIC_RELEASE);
}

static void ask_all(struct sampler *sampler)
{
	for (uint32_t i = 0; i < sampler->file_count; i++) {
		struct counter_file *file = &sampler->files[i];

		if (file->header || (file->header = map_header(file->name)))
			ask(sampler, file);
	}
}

/* The time is random, so that samples do not fall in step with a periodic program. */
static void sleep_randomly(struct sampler *sampler)
{
	uint64_t by_age_ns = (sampler->now_ns - sampler->busy_since_ns) / INTERVALS_PER_AGE;

	sampler->interval_ns = MAX(MIN(MAX(by_age_ns, SHORTEST_INTERVAL_NS), LONGEST_INTERVAL_NS),
				   (uint64_t)sampler->file_count * INTERVAL_NS_PER_FILE);

	uint64_t sleep_ns = sampler->interval_ns / 2 + random() % sampler->interval_ns;

	nanosleep(&(struct timespec){ sleep_ns / NS_PER_SECOND, sleep_ns % NS_PER_SECOND }, NULL);
}

static bool save(const struct role_lock *lock, const struct sampler_state *state)
{
	return pwrite(lock->fd, state, sizeof *state, 0) == sizeof *state;
}

void sampler_run(const struct role_lock *lock)
{
	uint32_t *claimed = &lock->status->counter_files_claimed;
	struct sampler_state state;

	if (pread(lock->fd, &state, sizeof state, 0) != sizeof state)
		state = (struct sampler_state){ 0 };
	state.begun++;
	save(lock, &state);

	struct sampler sampler = { .next_number = state.first_file };

	sigaction(SIGBUS,
		  &(struct sigaction){ .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO },
		  NULL);
	clock_use(lock->status->clock_source);
	srandom(monotonic_ns());
	report_startup("");
	for (; !role_lock_none_watched(lock); sampler.round++) {
		if (sampler.file_count)
			sleep_randomly(&sampler);
		else
			syscall(SYS_futex, claimed, FUTEX_WAIT, sampler.next_number,
				&(struct timespec){ .tv_nsec = IDLE_NS });
		ask_all(&sampler);
		sampler.now_ns = monotonic_ns();
		if (sampler.file_count && sampler.round % ROUNDS_PER_CHECK == 0)
			drop_one_if_final(&sampler);
		find_new_files(&sampler, __atomic_load_n(claimed, __ATOMIC_RELAXED));
	}
	free(sampler.files);
	state.first_file = sampler.next_number;
	state.finished++;
	save(lock, &state);
}
