/* LTTng-UST writes, sleeps and unblocks glibc's signals, and must not be cancelled meanwhile. */
#ifndef CTRACE_CANCELLATION_H
#define CTRACE_CANCELLATION_H

/* As libc_call(), for code that calls LTTng-UST. */
void cancellation_hold_for(void (*run)(void *), void *argument);

/*
 * Asynchronous cancellation stays disabled until this call, so the probe must be finished by then.
 */
void cancellation_end_probe(void);

#endif
