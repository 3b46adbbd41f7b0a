/* LTTng-UST writes, sleeps and unblocks glibc's signals, and must not be cancelled meanwhile. */
#ifndef CTRACE_CANCELLATION_H
#define CTRACE_CANCELLATION_H

/* These two go around a call of it, inside guest_call_libc(). The second takes the first's result.
 */
int cancellation_hold(void);
void cancellation_release(int state);

/* An asynchronous one stays held until here, where it may strike: the probe must be over. */
void cancellation_end_probe(void);

#endif
