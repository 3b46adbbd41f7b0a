/* LTTng-UST writes, sleeps and unblocks glibc's signals, and must not be cancelled meanwhile. */
#ifndef CTRACE_CANCELLATION_H
#define CTRACE_CANCELLATION_H

/* As libc_call(), for code that calls LTTng-UST. */
void cancellation_hold_for(void (*run)(void *), void *argument);

/* An asynchronous one stays held until here, where it may strike: the probe must be over. */
void cancellation_end_probe(void);

#endif
