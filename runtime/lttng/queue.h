/* Reads the records that a thread has queued, and acts on each. */
#ifndef CTRACE_LTTNG_QUEUE_H
#define CTRACE_LTTNG_QUEUE_H

#include "runtime/lttng/sender.h"

void queue_send(struct sender *sender);

#endif
