#include "converters/threads/idle.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
	LEAST_COMPANY_PERCENT = 90,
	LEAST_WORK_NS = 10000000,
	TIME_PER_WORK = 100,
	OTHER_WORK_PER_WORK = 10
};

#define LONG_READ_NS 5000000000

static const char *const awaits_input[] = {
	"epoll_*wait*", "poll",     "ppoll",        "__poll_chk", "__ppoll_chk",
	"select",       "pselect",  "accept",       "accept4",    "pause",
	"sigsuspend",   "sigwait*", "sigtimedwait", "recv*",      "__recv*_chk",
	"eventfd_read", "msgrcv",   "mq_*receive",  NULL
};

static const char *const awaits_others[] = { "pthread_cond_*wait",
					     "cnd_*wait",
					     "std::condition_variable*::*wait*",
					     "sem_*wait",
					     "pthread_barrier_wait",
					     "pthread_*join*",
					     "thrd_join",
					     "std::thread::join",
					     "std::__atomic_futex_unsigned_base::_M_futex_wait*",
					     "sleep",
					     "usleep",
					     "nanosleep",
					     "clock_nanosleep",
					     "thrd_sleep",
					     "wait",
					     "wait[34]",
					     "waitid",
					     "waitpid",
					     NULL };

/* These may read a file too, but that does not take so long. */
static const char *const reads[] = { "read",    "__read_chk", "readv",   "fgets",
				     "getline", "getchar",    "syscall", NULL };

static bool is_among(const struct function *function, const char *const *globs)
{
	while (*globs && !function_matches(function, *globs))
		globs++;
	return *globs != NULL;
}

bool idle_awaits_input(const struct function *function)
{
	return function->flags & FUNCTION_LIBRARY && is_among(function, awaits_input);
}

bool idle_is_wait(struct function *function, uint64_t duration_ns)
{
	if (!(function->flags & FUNCTION_LIBRARY))
		return false;
	if (!function->least_wait_ns)
		function->least_wait_ns =
			idle_awaits_input(function) || is_among(function, awaits_others) ? 1
			: is_among(function, reads) ? LONG_READ_NS
						    : UINT64_MAX;
	return duration_ns >= function->least_wait_ns;
}

void idle_add_wait(struct activity *activity, const struct function *function, uint64_t waited_ns)
{
	activity->waited_ns += waited_ns;
	if (waited_ns > activity->longest_wait_ns) {
		activity->longest_wait_ns = waited_ns;
		activity->waits_in = function;
	}
}

static uint64_t work_ns(const struct idle_subject *subject)
{
	const struct activity *activity = subject->activity;

	return activity->lasted_ns - MIN(activity->waited_ns, activity->lasted_ns);
}

/* A time in which some working thread existed. */
struct shift {
	uint64_t begin_ns, end_ns;
	uint64_t before_ns; /* the length of all earlier ones */
};

static int compare_shifts(const void *left, const void *right)
{
	uint64_t a = ((const struct shift *)left)->begin_ns;
	uint64_t b = ((const struct shift *)right)->begin_ns;

	return (a > b) - (a < b);
}

/* Puts them in order, and trims those that overlap. */
static void line_up(struct shift *shifts, size_t count)
{
	qsort(shifts, count, sizeof *shifts, compare_shifts);
	for (struct shift *at = shifts + 1; at < shifts + count; at++) {
		at->begin_ns = MAX(at->begin_ns, at[-1].end_ns);
		at->end_ns = MAX(at->end_ns, at->begin_ns);
		at->before_ns = at[-1].before_ns + at[-1].end_ns - at[-1].begin_ns;
	}
}

static uint64_t covered_until(const struct shift *shifts, size_t count, uint64_t time_ns)
{
	while (count > 1) {
		size_t half = count / 2;

		shifts += shifts[half].begin_ns <= time_ns ? half : 0;
		count -= half;
	}
	return shifts->before_ns + MAX(MIN(time_ns, shifts->end_ns), shifts->begin_ns) -
	       shifts->begin_ns;
}

/* Sets is_idle where a subject may be so. Returns the shifts of the others, and adds their work. */
static size_t find_workers(struct idle_subject *subjects, size_t count, struct shift *shifts,
			   uint64_t *sum_ns)
{
	const struct idle_subject *busiest = subjects;
	size_t workers = 0;

	for (size_t i = 1; i < count; i++)
		busiest = work_ns(&subjects[i]) > work_ns(busiest) ? &subjects[i] : busiest;
	for (struct idle_subject *each = subjects; each < subjects + count; each++) {
		/* A server with little to do still has a thread that does it. */
		each->is_idle = each != busiest && each->activity->waits_in &&
				work_ns(each) <= each->activity->lasted_ns / TIME_PER_WORK;
		if (each->is_idle || !each->activity->lasted_ns || each->begin_ns > each->end_ns)
			continue;
		shifts[workers++] = (struct shift){ each->begin_ns, each->end_ns, 0 };
		*sum_ns += work_ns(each);
	}
	return workers;
}

void idle_judge(struct idle_subject *subjects, size_t count)
{
	struct shift *shifts = calloc(count + 1, sizeof *shifts);
	uint64_t others_ns = 0;

	if (!shifts)
		return;

	size_t workers = find_workers(subjects, count, shifts, &others_ns);

	line_up(shifts, workers);
	for (struct idle_subject *each = subjects; each < subjects + count; each++) {
		uint64_t company_ns = covered_until(shifts, workers, each->end_ns) -
				      covered_until(shifts, workers, each->begin_ns);

		each->is_idle =
			each->is_idle && others_ns >= LEAST_WORK_NS &&
			work_ns(each) <= others_ns / OTHER_WORK_PER_WORK &&
			company_ns >= (each->end_ns - each->begin_ns) / 100 * LEAST_COMPANY_PERCENT;
	}
	free(shifts);
}

/* A trace's threads stand together, since traces are read one after another. */
void idle_find_threads(const struct run *run)
{
	struct idle_subject *subjects = calloc(run->thread_count + 1, sizeof *subjects);
	struct thread **threads = run->threads;

	for (uint32_t first = 0, i = 0; subjects && i < run->thread_count; i++) {
		subjects[i] = (struct idle_subject){ &threads[i]->activity, threads[i]->begin_ns,
						     threads[i]->end_ns, false };
		if (i + 1 < run->thread_count &&
		    threads[i + 1]->process->trace == threads[i]->process->trace)
			continue;
		idle_judge(subjects + first, i + 1 - first);
		first = i + 1;
	}
	for (uint32_t i = 0; subjects && i < run->thread_count; i++)
		if (!(threads[i]->process->mode & MODE_SUMMARY))
			threads[i]->idle_threads = subjects[i].is_idle;
	free(subjects);
}
