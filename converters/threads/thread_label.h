/* What outputs call a thread: its name, or else the function that it was started to run. */
#ifndef CTRACE_THREAD_LABEL_H
#define CTRACE_THREAD_LABEL_H

#include "converters/model/call.h"

/*
 * Looks for the start function among `count` nested calls, outermost first, which have lasted until
 * `now_ns`. It is the program's own outermost function that ran the longest.
 */
void thread_note_start(struct thread *thread, const struct call *calls, size_t count,
		       uint64_t now_ns);

/* Never empty, unless the trace lacks the program's name. */
const char *thread_label(const struct thread *thread);

#endif
