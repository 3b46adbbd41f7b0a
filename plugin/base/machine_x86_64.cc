#include "plugin/base/machine.h"

const bool machine_decodes_branches = true;

poly_int64 machine_frame_bytes()
{
	return cfun->machine->frame.stack_pointer_offset;
}

void machine_write_assembly(const std::string &text)
{
	fprintf(asm_out_file, "\t.att_syntax\n%s%s", text.c_str(),
		ix86_asm_dialect == ASM_INTEL ? "\t.intel_syntax noprefix\n" : "");
}
