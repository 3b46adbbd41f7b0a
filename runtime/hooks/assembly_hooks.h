/*
 * The most common cases of the fast path, in assembly. A hook must save each register that it uses,
 * and compiled hooks use twice as many. These hand everything else to fast_path.h.
 */
#ifndef CTRACE_ASSEMBLY_HOOKS_H
#define CTRACE_ASSEMBLY_HOOKS_H

#include "runtime/machine/machine.h"

/* stream_hooks_x86_64.c */
void stream_enter(void);
void stream_leave(void);
void array_returned(void); /* for every kind of recording */

/* summary_hooks_x86_64.c */
void context_enter(void);
void context_leave(void);
void context_returned(void);
void context_tail(void);
void context_tail_indirect(void);

/* The same, for a process in which one module counts instructions. */
void counting_enter(void);
void counting_leave(void);
void counting_returned(void);

/* The compiled hooks that those jump to when they cannot handle a probe. */
KEEPS_REGISTERS void plain_enter(void);
KEEPS_REGISTERS void plain_leave(void);
KEEPS_REGISTERS void activating_enter(void);
KEEPS_REGISTERS void activating_tail(void);
KEEPS_REGISTERS void activating_tail_indirect(void);
KEEPS_REGISTERS void summary_leave(void);
KEEPS_REGISTERS void fast_path_returned(void);

#endif
