/* The instructions of the tuned probe. */
#ifndef CTRACE_EMIT_X86_64_H
#define CTRACE_EMIT_X86_64_H

#include "plugin/base/machine.h"

/* Before registers are allocated: makes room for probes that need some. */
void machine_prepare(function *current);

/* Whether the processor or a patching tool expects `insn` at exactly its place. */
bool machine_must_come_first(rtx_insn *insn);

/* A probe's call that lies behind the function, so that nothing jumps while it is off. */
struct detour {
	rtx_code_label *away;
	rtx_code_label *back;
};

/* These add to the current sequence of instructions. */
void machine_emit_probe(ctrace_hook hook, const std::string &descriptor);
void machine_emit_end_of_frame(); /* before a probe that follows the epilogue */
void machine_emit_leave_probe(rtx_insn *ret, const std::string &descriptor);
detour machine_emit_detour_test(const std::string &is_needless);
void machine_emit_detour(const detour &labels, ctrace_hook hook, const std::string &descriptor);
void machine_emit_indirect_tail_probe(rtx target, const std::string &point);
void machine_emit_point_probe(bool enters, rtx marker_operands, const std::string &point);

#endif
