/* Those who hear of each call as it happens: LTTng's provider, and the C API's collector. */
#ifndef CTRACE_LISTENERS_H
#define CTRACE_LISTENERS_H

#include "runtime/calls/transaction.h"
#include "runtime/session/lttng_provider.h"

enum listener {
	LISTENER_LTTNG = 1 << 0,
	LISTENER_COLLECTOR = 1 << 1
};

/* A collector's start advances the generation, but a session's can only be polled for. */
static inline bool lttng_wants_calls(void)
{
	return process.provider && provider_wanted(process.provider);
}

/* The rest are for exclusive steps. */

/* Sets the recorder's listeners. New ones are told of the calls that are open. */
void listeners_update(struct transaction *tx);

/* `outer_calls` is how many with records are open outside this one. */
void listeners_open(const struct transaction *tx, uint32_t listeners, enum trace_record_type type,
		    uint32_t outer_calls, const struct open_call *call, const uint8_t *caption,
		    size_t caption_bytes);
void listeners_close(const struct transaction *tx, enum trace_record_type type,
		     uint32_t outer_calls);

/* `type` is RECORD_ALLOCATE, _FREE or _INSTRUCTIONS. */
void listeners_measure(const struct transaction *tx, enum trace_record_type type, uint64_t serial,
		       uint64_t amount);

struct thread_name {
	uint32_t tid;
	char text[16];
};

/* `recorder` is the running thread's, but the name may be another's. */
void listeners_rename(const struct recorder *recorder, const struct thread_name *name);

void listeners_end_step(const struct transaction *tx);

#endif
