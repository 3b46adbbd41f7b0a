/* What counting instructions needs to know of the processor. */
#ifndef CTRACE_COUNTERS_X86_64_H
#define CTRACE_COUNTERS_X86_64_H

#include "plugin/base/gcc_api.h"

/* What the program leaves free at some place, for an addition to use. */
struct free_registers {
	bool flags;
	unsigned scratch; /* or INVALID_REGNUM */
};

/* How many of the processor's instructions `insn` stands for. */
unsigned counter_length_of(rtx_insn *insn);

/* How many later passes will add at the current function's entry, and before an instruction. */
unsigned counter_added_at_entry();
unsigned counter_added_before(rtx_insn *insn);

free_registers counter_free_registers(bitmap live);

/* 0 where an addition need save nothing, and more the slower it is. */
unsigned counter_addition_cost(free_registers free);

/* These return an instruction's pattern. */
rtx counter_addition(unsigned length, free_registers free);
rtx counter_early_setup(); /* for the entry of code that may run before threads have storage */

void counter_write_definitions(bool with_early_setup);

#endif
