/* The instructions of a probe, and all else that depends on the processor. */
#ifndef CTRACE_MACHINE_H
#define CTRACE_MACHINE_H

#include "plugin/descriptors.h"

/* Returns why these compiler options allow no probes, or NULL. */
const char *machine_objection();

/* Before registers are allocated: makes room for probes that need some. */
void machine_prepare(function *current);

/* Sets the frame's distance and slack. */
void machine_measure_frame(body_descriptors *body);

/* Whether the processor or a patching tool expects `insn` at exactly its place. */
bool machine_must_come_first(rtx_insn *insn);

/* These add to the current sequence of instructions. */
void machine_emit_text(const std::string &text);
void machine_emit_probe(ctrace_hook hook, const std::string &descriptor);
void machine_emit_indirect_tail_probe(rtx target, const std::string &point);
void machine_emit_point_probe(bool enters, rtx marker_operands, const std::string &point);

#endif
