/* The instructions of the tuned probe. */
#ifndef CTRACE_MACHINE_X86_64_H
#define CTRACE_MACHINE_X86_64_H

#include "plugin/machine.h"

/* Before registers are allocated: makes room for probes that need some. */
void machine_prepare(function *current);

/* Whether the processor or a patching tool expects `insn` at exactly its place. */
bool machine_must_come_first(rtx_insn *insn);

/* These add to the current sequence of instructions. */
void machine_emit_probe(ctrace_hook hook, const std::string &descriptor,
			const std::string &is_needless = "0");
void machine_emit_indirect_tail_probe(rtx target, const std::string &point);
void machine_emit_point_probe(bool enters, rtx marker_operands, const std::string &point);

#endif
