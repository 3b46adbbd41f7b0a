/* Keeps LTTng-UST's descriptors and the program's out of each other's way. */
#ifndef CTRACE_LTTNG_FD_TRACKER_H
#define CTRACE_LTTNG_FD_TRACKER_H

/*
 * Whether events were enabled at the last descriptors_await(). Closing disables them for a while,
 * and this keeps the probes coming until one has found out why.
 */
extern volatile int descriptors_were_in_use;

/* If the program has closed them, waits a while for LTTng-UST to connect and enable events anew. */
void descriptors_await(void);

#endif
