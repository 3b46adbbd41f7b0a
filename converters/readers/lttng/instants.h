/*
 * Places other providers' events among the calls. They may arrive before the calls around them do,
 * so each waits until its thread's calls have caught up.
 */
#ifndef CTRACE_LTTNG_INSTANTS_H
#define CTRACE_LTTNG_INSTANTS_H

#include "converters/model/call.h"
#include "converters/readers/lttng/fields.h"

struct instants;

struct instants *instants_new(struct run *run, struct trace *trace, struct consumer *next);

/* The consumer that calls must be sent to. It passes them on to `next`. */
struct consumer *instants_consumer(struct instants *instants);

void instants_add(struct instants *instants, const bt_event *event, int64_t unix_ns);

/*
 * Call it after the last call. Events of unknown threads get threads of their own. Frees
 * `instants`.
 */
void instants_finish(struct instants *instants);

#endif
