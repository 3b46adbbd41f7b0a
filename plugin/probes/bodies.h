/* Ties a function's finished machine code to its descriptors, with labels. */
#ifndef CTRACE_BODIES_H
#define CTRACE_BODIES_H

#include "plugin/functions/callees.h"
#include "plugin/markers/marker.h"
#include "plugin/probes/descriptors.h"

/* Puts the instructions that `emit` makes after `place`. */
template <typename Emit> void insert_after(rtx_insn *place, Emit emit)
{
	start_sequence();
	emit();

	rtx_insn *sequence = get_insns();

	end_sequence();
	emit_insn_after_noloc(sequence, place, nullptr);
}

/* Adds to the current sequence of instructions. */
void emit_asm(const std::string &text, const std::vector<rtx> &operands = {});

void insert_label_after(rtx_insn *place, const std::string &label);

call_place place_of(const callee &target);
call_place place_of(const marker &what);

/* For a call that is no tail call. */
void body_add_call(body_descriptors *body, rtx_insn *call, const callee &target);

/* Measures the current function, and puts the descriptors after it. */
void body_write(body_descriptors *body);

/* Whether any function of this file has a probe. */
bool bodies_were_written();

#endif
