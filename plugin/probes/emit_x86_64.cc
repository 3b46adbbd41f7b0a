#include "plugin/probes/emit_x86_64.h"

#include "plugin/functions/callees.h"
#include "plugin/markers/marker.h"
#include "plugin/probes/bodies.h"

namespace
{

/* Texts hold "{AT&T|Intel}", as -masm may choose either. */
std::string test_of_switch(const std::string &is_needless = "0")
{
	std::string byte = CTRACE_HOOKS_SYMBOL "+" + is_needless;

	static_assert(offsetof(ctrace_hooks, never_on) == 1);
	return "{cmpb $0, " + byte + "(%%rip)|cmp BYTE PTR " + byte + "[rip], 0}";
}

/* Returns the label at which to go on. */
std::string emit_skip_unless_on()
{
	std::string skip = new_label();

	emit_asm(test_of_switch() + "\n\tje " + skip);
	return skip;
}

/* A jump that GCC knows of, so that it writes unwind tables for the target. */
void emit_known_jump(rtx_code_label *target, bool unless_zero)
{
	rtx to = gen_rtx_LABEL_REF(VOIDmode, target);
	rtx test = gen_rtx_NE(VOIDmode, gen_rtx_REG(CCZmode, FLAGS_REG), const0_rtx);
	rtx_insn *jump = emit_jump_insn(gen_rtx_SET(
		pc_rtx, unless_zero ? gen_rtx_IF_THEN_ELSE(VOIDmode, test, to, pc_rtx) : to));

	INSN_LOCATION(jump) = UNKNOWN_LOCATION;
	JUMP_LABEL(jump) = target;
	LABEL_NUSES(target)++;
}

void emit_hook_call(ctrace_hook hook, const std::string &descriptor)
{
	std::string slot = CTRACE_HOOKS_SYMBOL "+" +
			   std::to_string(offsetof(ctrace_hooks, hook) + hook * sizeof(uint64_t));

	emit_asm("{call *" + slot + "(%%rip)|call QWORD PTR " + slot + "[rip]}\n\t{nopl " +
		 descriptor + "(%%rip)|nop DWORD PTR " + descriptor + "[rip]}");
}

void emit_load_address(rtx memory)
{
	emit_asm("{leaq %0, %%r11|lea r11, %0}", { memory });
}

void emit_store(rtx scratch, int word)
{
	emit_asm("{movq %%r11, %0|mov %0, r11}",
		 { adjust_address_nv(scratch, DImode, word * sizeof(uint64_t)) });
}

std::string adjust_cfa(int bytes)
{
	return dwarf2out_do_cfi_asm() ? "\n\t.cfi_adjust_cfa_offset " + std::to_string(bytes) : "";
}

void set_memory_operand(rtx operands, int index, rtx memory)
{
	ASM_OPERANDS_INPUT(operands, index) = memory;
	ASM_OPERANDS_INPUT_CONSTRAINT_EXP(operands, index) =
		gen_rtx_ASM_INPUT_loc(DImode, "o", BUILTINS_LOCATION);
}

} // namespace

const char *machine_objection()
{
	if (!TARGET_LP64)
		return "they need 64-bit pointers";
	if (flag_split_stack > 0)
		return "they do not work with -fsplit-stack";
	if (TARGET_CALL_MS2SYSV_XLOGUES)
		return "they do not work with -mcall-ms2sysv-xlogues";
	return nullptr;
}

void machine_prepare(function *)
{
	rtx scratch = NULL_RTX;
	int scratch_words = 0;
	marker what;

	for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn)) {
		rtx operands = marker_in_insn(insn, &what);

		/* These probes push while the red zone is live. This flag is what turns it off. */
		if (operands || (CALL_P(insn) && SIBLING_CALL_P(insn) && callee_of(insn).address))
			ix86_pc_thunk_call_expanded = true;
		if (!operands)
			continue;

		int words = 1 + ASM_OPERANDS_INPUT_LENGTH(operands) - MARKER_FIRST_WORD;
		rtx frame = plus_constant(Pmode, virtual_incoming_args_rtx, -UNITS_PER_WORD);

		set_memory_operand(operands, MARKER_FRAME, gen_rtx_MEM(DImode, frame));
		if (what.kind != MARKER_ENTERS)
			continue;
		if (words > scratch_words) {
			scratch_words = words;
			scratch =
				assign_stack_local(BLKmode, words * UNITS_PER_WORD, BITS_PER_WORD);
		}
		set_memory_operand(operands, MARKER_SCRATCH,
				   gen_rtx_MEM(DImode, copy_rtx(XEXP(scratch, 0))));
	}
}

poly_int64 machine_frame_bytes()
{
	return cfun->machine->frame.stack_pointer_offset;
}

bool machine_must_come_first(rtx_insn *insn)
{
	int code = NONJUMP_INSN_P(insn) ? recog_memoized(insn) : -1;

	return code >= 0 && (strcmp(get_insn_name(code), "nop_endbr") == 0 ||
			     strcmp(get_insn_name(code), "patchable_area") == 0);
}

void machine_write_assembly(const std::string &text)
{
	fprintf(asm_out_file, "\t.att_syntax\n%s%s", text.c_str(),
		ix86_asm_dialect == ASM_INTEL ? "\t.intel_syntax noprefix\n" : "");
}

void machine_emit_probe(ctrace_hook hook, const std::string &descriptor)
{
	std::string skip = emit_skip_unless_on();

	emit_hook_call(hook, descriptor);
	emit_asm(skip + ":");
}

/*
 * GCC's unwind tables go on finding popped registers in the red zone, which a probe overwrites. A
 * signal handler that unwinds would take rubbish for its callers' frame pointer.
 */
void machine_emit_end_of_frame()
{
	if (!cfun->machine->frame.nregs && !frame_pointer_needed)
		return;
	emit_asm("");

	rtx_insn *insn = get_last_insn();

	for (unsigned number = 0; number < FIRST_PSEUDO_REGISTER; number++) {
		bool is_saved = GENERAL_REGNO_P(number) && df_regs_ever_live_p(number) &&
				!fixed_regs[number] && !crtl->abi->clobbers_full_reg_p(number);

		if (is_saved || (number == HARD_FRAME_POINTER_REGNUM && frame_pointer_needed)) {
			add_reg_note(insn, REG_CFA_RESTORE, gen_rtx_REG(DImode, number));
			RTX_FRAME_RELATED_P(insn) = true;
		}
	}
}

void machine_emit_leave_probe(rtx_insn *ret, const std::string &descriptor)
{
	/* One that changes the unwind state cannot be repeated. */
	if (RTX_FRAME_RELATED_P(ret)) {
		machine_emit_probe(CTRACE_HOOK_LEAVE, descriptor);
		return;
	}

	std::string on = new_label();

	emit_asm(test_of_switch() + "\n\tjne " + on);
	INSN_LOCATION(get_last_insn()) = INSN_LOCATION(ret);

	rtx_insn *copy = emit_jump_insn(copy_insn(PATTERN(ret)));

	INSN_LOCATION(copy) = UNKNOWN_LOCATION;
	JUMP_LABEL(copy) = JUMP_LABEL(ret);
	emit_asm(on + ":");
	emit_hook_call(CTRACE_HOOK_LEAVE, descriptor);
}

detour machine_emit_detour_test(const std::string &is_needless)
{
	detour labels = { gen_label_rtx(), gen_label_rtx() };

	emit_asm(test_of_switch(is_needless));
	emit_known_jump(labels.away, true);
	emit_label(labels.back);
	return labels;
}

void machine_emit_detour(const detour &labels, ctrace_hook hook, const std::string &descriptor)
{
	emit_label(labels.away);
	emit_hook_call(hook, descriptor);
	emit_known_jump(labels.back, false);
	emit_barrier();
}

void machine_emit_indirect_tail_probe(rtx target, const std::string &point)
{
	std::string skip = emit_skip_unless_on();

	emit_asm("push{q} %0" + adjust_cfa(UNITS_PER_WORD), { target });
	emit_hook_call(CTRACE_HOOK_TAIL_INDIRECT, point);
	emit_asm("{addq $8, %%rsp|add rsp, 8}" + adjust_cfa(-UNITS_PER_WORD) + "\n" + skip + ":");
}

void machine_emit_point_probe(bool enters, rtx operands, const std::string &point)
{
	std::string skip = emit_skip_unless_on();

	/* GCC tells callers which registers a function spares, from its final instructions. */
	emit_clobber(gen_rtx_REG(DImode, R11_REG));
	emit_load_address(ASM_OPERANDS_INPUT(operands, MARKER_FRAME));
	if (enters) {
		rtx scratch = ASM_OPERANDS_INPUT(operands, MARKER_SCRATCH);

		emit_store(scratch, 0);
		for (int i = MARKER_FIRST_WORD; i < ASM_OPERANDS_INPUT_LENGTH(operands); i++) {
			emit_asm("{movq %0, %%r11|mov r11, %0}",
				 { ASM_OPERANDS_INPUT(operands, i) });
			emit_store(scratch, 1 + i - MARKER_FIRST_WORD);
		}
		emit_load_address(scratch);
	}
	emit_hook_call(enters ? CTRACE_HOOK_ENTER_POINT : CTRACE_HOOK_LEAVE_POINT, point);
	emit_asm(skip + ":");
}
