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

/* counting_hooks_x86_64.c */
void slot_enter(void);
void slot_returned(void);
void slot_tail(void);
void slot_tail_indirect(void);

/* The compiled hooks that those jump to when they cannot handle a probe. */
KEEPS_REGISTERS void plain_enter(void);
KEEPS_REGISTERS void plain_leave(void);
KEEPS_REGISTERS void counting_enter(void);
KEEPS_REGISTERS void counting_returned(void);
KEEPS_REGISTERS void counting_tail(void);
KEEPS_REGISTERS void counting_tail_indirect(void);
KEEPS_REGISTERS void fast_path_returned(void);

#endif
