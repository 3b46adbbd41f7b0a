#include "plugin/base/assembly.h"

std::string new_label()
{
	static unsigned count;

	return ".Lctrace" + std::to_string(count++);
}

std::string assembler_string(const std::string &text)
{
	std::string quoted = "\"";

	for (unsigned char byte : text) {
		char spelling[5] = { char(byte) };

		if (!ISPRINT(byte) || strchr("\"\\%{|}", byte))
			snprintf(spelling, sizeof spelling, "\\%03o", byte);
		quoted += spelling;
	}
	return quoted + "\"";
}

rtx asm_pattern(const std::string &text, const std::vector<rtx> &inputs)
{
	rtvec operands = rtvec_alloc(inputs.size());
	rtvec constraints = rtvec_alloc(inputs.size());

	for (size_t i = 0; i < inputs.size(); i++) {
		RTVEC_ELT(operands, i) = copy_rtx(inputs[i]);
		RTVEC_ELT(constraints, i) =
			gen_rtx_ASM_INPUT_loc(GET_MODE(inputs[i]), "X", BUILTINS_LOCATION);
	}

	rtx pattern = gen_rtx_ASM_OPERANDS(VOIDmode, ggc_strdup(text.c_str()), "", 0, operands,
					   constraints, rtvec_alloc(0), BUILTINS_LOCATION);

	MEM_VOLATILE_P(pattern) = true;
	return pattern;
}

void emit_asm(const std::string &text, const std::vector<rtx> &inputs)
{
	INSN_LOCATION(emit_insn(asm_pattern(text, inputs))) = UNKNOWN_LOCATION;
}

void insert_label_after(rtx_insn *place, const std::string &label)
{
	insert_after(place, [&] { emit_asm(label + ":"); });
}
