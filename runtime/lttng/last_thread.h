/*
 * A process whose first thread calls pthread_exit() exits when its last thread ends. LTTng-UST's
 * threads and ours never end, so one more thread watches for that moment.
 */
#ifndef CTRACE_LTTNG_LAST_THREAD_H
#define CTRACE_LTTNG_LAST_THREAD_H

/* At the program's start, and in a forked child. */
void last_thread_watch(void);

#endif
