/* Tells `ctrace record` what was offered to LTTng, so that it can tell what never arrived. */
#ifndef CTRACE_LTTNG_DELIVERY_H
#define CTRACE_LTTNG_DELIVERY_H

#include "runtime/lttng/call_events.h"

/* Counts an event that has so many calls. Returns false if it must not be sent, and so is lost. */
bool delivery_begin(uint32_t tid, uint64_t calls);
void delivery_end(uint32_t tid);

/* Sends the event `name` between those two. */
#define DELIVER(tid, calls, name, ...)                                                             \
	do {                                                                                       \
		if (delivery_begin(tid, calls)) {                                                  \
			lttng_ust_tracepoint(ctrace, name, __VA_ARGS__);                           \
			delivery_end(tid);                                                         \
		}                                                                                  \
	} while (0)

/* While the sum of these changes is not 0, `record` reads the trace to see whether it is whole. */
void delivery_doubt(uint32_t tid, int change);

/* Whether LTTng has taken no events for so long that the program sends no more. */
bool delivery_has_stalled(void);

#endif
