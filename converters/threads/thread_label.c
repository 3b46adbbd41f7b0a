#include "converters/threads/thread_label.h"

#include <string.h>

enum {
	KERNEL_NAME_BYTES = 15,
	MOST_WRAPPERS = 40 /* without optimisation, std::async has over 20 */
};

static bool is_system(const struct function *function)
{
	return function->flags & (FUNCTION_SYSTEM | FUNCTION_LIBRARY);
}

static void offer(struct activity *activity, const struct function *function, uint64_t weight_ns)
{
	if (!activity->start || weight_ns > activity->start_weight_ns) {
		activity->start = function;
		activity->start_weight_ns = weight_ns;
	}
}

void thread_note_start(struct thread *thread, const struct call *calls, size_t count,
		       uint64_t now_ns)
{
	for (size_t i = 0; i < count && i < MOST_WRAPPERS && calls[i].function; i++) {
		uint64_t lasted_ns = now_ns > calls[i].begin_ns ? now_ns - calls[i].begin_ns : 0;

		if (!is_system(calls[i].function)) {
			offer(&thread->activity, calls[i].function, lasted_ns + 1);
			return;
		}
		/* The start function may have been inlined into the wrapper. */
		if (!i)
			offer(&thread->activity, calls[i].function, lasted_ns / 2);
	}
}

const char *thread_label(const struct thread *thread)
{
	const struct process *process = thread->process;
	const struct function *start = thread->activity.start;

	/* A thread that nobody has named has inherited the program's name. */
	if (*thread->name && strncmp(thread->name, process->program, KERNEL_NAME_BYTES) != 0)
		return thread->name;
	if (!start || thread->tid == process->pid)
		return *thread->name ? thread->name : process->program;
	return is_system(start) ? start->label : start->brief_name;
}
