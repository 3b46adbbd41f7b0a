/* Sorts the events of the provider `ctrace`, from one session, into processes and threads. */
#ifndef CTRACE_LTTNG_CALLS_H
#define CTRACE_LTTNG_CALLS_H

#include "converters/readers/lttng/fields.h"
#include "converters/readers/lttng/thread.h"

struct lttng_calls;

/* `number` identifies the session within its trace. */
struct lttng_calls *lttng_calls_new(struct run *run, struct trace *trace, const char *host,
				    uint32_t number, struct consumer *consumer,
				    struct event_faults *faults);

void lttng_calls_take(struct lttng_calls *calls, enum named_kind kind, const bt_event *event,
		      int64_t unix_ns);
void lttng_calls_thread(struct lttng_calls *calls, const bt_event *event, int64_t unix_ns);
void lttng_calls_lose(struct lttng_calls *calls, int64_t until_unix_ns);

/* Ends all threads, and frees `calls`. `record` saw `reaped_pid` end, unless that is 0. */
void lttng_calls_finish(struct lttng_calls *calls, uint32_t reaped_pid, int wait_status);

#endif
