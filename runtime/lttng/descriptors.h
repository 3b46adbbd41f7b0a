/* Keeps LTTng-UST's descriptors and the program's out of each other's way. */
#ifndef CTRACE_LTTNG_DESCRIPTORS_H
#define CTRACE_LTTNG_DESCRIPTORS_H

/* Not 0 from when the program closes the descriptors until descriptors_await() has seen to it. */
extern volatile int descriptors_reconnecting;

/* If the program has closed them, waits a while for LTTng-UST to connect and enable events anew. */
void descriptors_await(void);

#endif
