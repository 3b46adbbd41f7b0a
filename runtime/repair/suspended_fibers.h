/* The open calls of fibers that are switched out. Any thread may resume them. */
#ifndef CTRACE_SUSPENDED_FIBERS_H
#define CTRACE_SUSPENDED_FIBERS_H

#include "runtime/repair/activation.h"

/* Suspends the calls from `depth` on, which share a stack. Needs the masked path. */
void fibers_suspend(struct transaction *tx, uint32_t depth);

/* Needs the lock. Fibers may have run while the probes were off. */
void fibers_forget_all(void);

/* The lowest suspended frame at or above `frame`, or UINTPTR_MAX. Needs the masked path. */
uintptr_t fibers_next_frame(uintptr_t frame);

/* Resumes the stack that `running` is on, as far as that call. Returns false if none has it. */
bool fibers_resume(struct transaction *tx, const struct activation *running);

#endif
