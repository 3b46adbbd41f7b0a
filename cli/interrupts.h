/* Defers the signals that would end a command, so that it can remove its files first. */
#ifndef CTRACE_INTERRUPTS_H
#define CTRACE_INTERRUPTS_H

#include <stdbool.h>

void interrupts_hold(void);
bool interrupts_are_pending(void);

/* Does not return if one is pending. */
void interrupts_release(void);

#endif
