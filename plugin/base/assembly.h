/* Adds assembler text and labels to a function's RTL. */
#ifndef CTRACE_ASSEMBLY_H
#define CTRACE_ASSEMBLY_H

#include "plugin/base/gcc_api.h"

/* Returns an assembler label that is unique in this file. */
std::string new_label();

/* Quotes `text` for the assembler, and escapes the characters that an asm template expands. */
std::string assembler_string(const std::string &text);

/* Returns the RTL pattern of a volatile asm statement. */
rtx asm_pattern(const std::string &text, const std::vector<rtx> &inputs = {});

/* Appends a volatile asm statement to the current sequence of insns. */
void emit_asm(const std::string &text, const std::vector<rtx> &inputs = {});

/* Inserts the insns that `emit` generates after `place`. */
template <typename Emit> void insert_after(rtx_insn *place, Emit emit)
{
	start_sequence();
	emit();

	rtx_insn *sequence = get_insns();

	end_sequence();
	emit_insn_after_noloc(sequence, place, nullptr);
}

void insert_label_after(rtx_insn *place, const std::string &label);

#endif
