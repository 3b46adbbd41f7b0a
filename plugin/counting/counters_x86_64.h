/* The x86-64 code that updates the instruction counters, and the lengths of GCC's insns. */
#ifndef CTRACE_COUNTERS_X86_64_H
#define CTRACE_COUNTERS_X86_64_H

#include "plugin/base/gcc_api.h"

/* The registers that are dead at some place, which the addition to a counter may use. */
struct free_registers {
	bool flags;
	unsigned scratch; /* or INVALID_REGNUM */
};

/* How many of the processor's instructions `insn` stands for. */
unsigned counter_length_of(rtx_insn *insn);

/* How many instructions later passes will add at the function's entry, and before `insn`. */
unsigned counter_added_at_entry();
unsigned counter_added_before(rtx_insn *insn);

free_registers counter_free_registers(bitmap live);

/* 0 if the addition has to save no register; higher values are slower. */
unsigned counter_addition_cost(free_registers free);

/* These return an instruction's pattern. */
rtx counter_addition(unsigned length, free_registers free);
rtx counter_early_setup(); /* for code that may run before TLS is set up */

void counter_write_definitions(bool with_early_setup);

#endif
