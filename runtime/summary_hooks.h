/*
 * A summary reads no clock, so what a call costs is the hook's own instructions. These hooks are
 * written by hand, and only step between known contexts (contexts.h). They hand the rest to the
 * direct way.
 */
#ifndef CTRACE_SUMMARY_HOOKS_H
#define CTRACE_SUMMARY_HOOKS_H

#include "runtime/machine.h"

void context_enter(void);
void context_leave(void);
void context_returned(void);
void context_tail(void);
void context_tail_indirect(void);

/* For a process in which one module counts instructions. */
void counting_enter(void);
void counting_leave(void);
void counting_returned(void);

/* The common half of direct_returned(), for every kind of recording. */
void array_returned(void);

/* Where they go on to. */
KEEPS_REGISTERS void folding_enter(void);
KEEPS_REGISTERS void folding_tail(void);
KEEPS_REGISTERS void folding_tail_indirect(void);
KEEPS_REGISTERS void summary_leave(void);
KEEPS_REGISTERS void quick_returned(void);

#endif
