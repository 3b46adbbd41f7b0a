#include "converters/threads/idle.h"

#include <sys/param.h>

#include "common/format/glob.h"

enum {
	LONG_READ_NS = 100000000,
	LEAST_WORK_NS = 10000000,
	TIME_PER_WORK = 100,
	OTHER_WORK_PER_WORK = 10
};

static const char *const awaits_input[] = { "epoll_*wait*", "poll",   "ppoll",       "__poll_chk",
					    "__ppoll_chk",  "select", "pselect",     "accept",
					    "accept4",      "pause",  "sigsuspend",  "sigwait*",
					    "sigtimedwait", "msgrcv", "mq_*receive", NULL };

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

/* Only the time that they take tells whether these waited for their input. */
static const char *const reads[] = { "read",        "__read_chk",   "readv",   "recv*",
				     "__recv*_chk", "fgets",        "getline", "getchar",
				     "syscall",     "eventfd_read", NULL };

static bool is_among(const struct function *function, const char *const *globs)
{
	const struct glob_function names = { function->source_name, function->bare_name,
					     function->symbol, function->alias, function->flags };

	while (*globs && !glob_matches_function(*globs, &names))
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

bool activity_is_idle(const struct activity *activity, uint64_t most_work_ns)
{
	uint64_t work_ns = activity_work_ns(activity);

	return activity->waits_in && work_ns <= activity->lasted_ns / TIME_PER_WORK &&
	       work_ns <= most_work_ns / OTHER_WORK_PER_WORK && most_work_ns >= LEAST_WORK_NS;
}

uint32_t idle_find_threads(const struct run *run)
{
	uint64_t most_work_ns = 0;
	uint32_t count = 0;

	for (uint32_t i = 0; i < run->thread_count; i++)
		most_work_ns = MAX(most_work_ns, activity_work_ns(&run->threads[i]->activity));
	for (uint32_t i = 0; i < run->thread_count; i++) {
		struct thread *thread = run->threads[i];

		if (!(thread->process->mode & MODE_SUMMARY))
			thread->idle_threads = activity_is_idle(&thread->activity, most_work_ns);
		count += thread->idle_threads;
	}
	return count;
}
