/* Calls ordinary library code from a probe, leaving the program's state as it was. */
#ifndef CTRACE_LIBC_CALL_H
#define CTRACE_LIBC_CALL_H

/* Only on the side stack. Keeps errno, the vector registers and the floating-point state. */
void libc_call(void (*run)(void *), void *argument);

#endif
