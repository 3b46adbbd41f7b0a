#include "plugin/base/machine.h"

#include <tm_p.h>

const bool machine_decodes_branches = false;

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
