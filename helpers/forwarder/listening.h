/*
 * Follows whether any session listens. While none does, the writer keeps the program's probes off.
 */
#ifndef CTRACE_LISTENING_H
#define CTRACE_LISTENING_H

#include "helpers/forwarder/forwarder.h"

/* From now on, `lttng start` returns only once the program records. */
void listening_await_starts(struct session_shm *shm);

/* Tells the writer of any change, and the session that there was a gap. */
void listening_update(struct forwarder *forwarder);

#endif
