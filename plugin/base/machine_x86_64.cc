#include "plugin/base/machine.h"

const bool machine_decodes_branches = true;

const char *machine_unsupported_reason()
{
	if (!TARGET_LP64)
		return "they need 64-bit pointers";
	if (flag_split_stack > 0)
		return "they do not work with -fsplit-stack";
	if (TARGET_CALL_MS2SYSV_XLOGUES)
		return "they do not work with -mcall-ms2sysv-xlogues";
	return nullptr;
}

poly_int64 machine_frame_bytes()
{
	return cfun->machine->frame.stack_pointer_offset;
}

void machine_write_assembly(const std::string &text)
{
	fprintf(asm_out_file, "\t.att_syntax\n%s%s", text.c_str(),
		ix86_asm_dialect == ASM_INTEL ? "\t.intel_syntax noprefix\n" : "");
}
