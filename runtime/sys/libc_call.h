/* Calls ordinary library code from a probe, leaving the program's state as it was. */
#ifndef CTRACE_LIBC_CALL_H
#define CTRACE_LIBC_CALL_H

/* Only on the side stack. Keeps errno, the vector registers and the floating-point state. */
void libc_call(void (*run)(void *), void *argument);

/* The same for LTTng-UST, which writes and sleeps, and must not be cancelled meanwhile. */
void cancellation_hold_for(void (*run)(void *), void *argument);

/* Lets asynchronous cancellation strike again, so the probe must be finished by then. */
void cancellation_end_probe(void);

#endif
