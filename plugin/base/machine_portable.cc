#include "plugin/base/machine.h"

#include <tm_p.h>

const bool machine_decodes_branches = false;

const char *machine_unsupported_reason()
{
	if (POINTER_SIZE != 64 || UNITS_PER_WORD != sizeof(uint64_t))
		return "they need 64-bit pointers";
	if (BYTES_BIG_ENDIAN)
		return "they need a little-endian processor";
	if (flag_split_stack > 0)
		return "they do not work with -fsplit-stack";
	return nullptr;
}

poly_int64 machine_frame_bytes()
{
	poly_int64 to_arguments;

	INITIAL_ELIMINATION_OFFSET(ARG_POINTER_REGNUM, STACK_POINTER_REGNUM, to_arguments);
	return to_arguments + ARG_POINTER_CFA_OFFSET(current_function_decl);
}

void machine_write_assembly(const std::string &text)
{
	fputs(text.c_str(), asm_out_file);
}
