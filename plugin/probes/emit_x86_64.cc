/*
 * The x86-64 probe goes into final code, where no optimisation can see or move it:
 *
 *	f:			f:	ENTER
 *		call g			call g
 *					RETURNED	if g may end in a tail call
 *		je 1f			je 1f
 *		 		=>	LEAVE
 *		ret			ret
 *	1:			1:	TAIL
 *		jmp h			jmp h
 *
 * The asm templates hold "{AT&T|Intel}", since -masm may choose either syntax.
 */
#include "plugin/probes/probe.h"

#include "plugin/base/assembly.h"
#include "plugin/probes/count_x86_64.h"

const bool probes_are_machine_code = true;

static std::string compare_byte(const std::string &symbol, int value)
{
	std::string number = std::to_string(value);

	return "{cmpb $" + number + ", " + symbol + "(%%rip)|cmp BYTE PTR " + symbol + "[rip], " +
	       number + "}";
}

static std::string compare_mode(ctrace_mode mode = CTRACE_MODE_OFF)
{
	return compare_byte(CTRACE_HOOKS_SYMBOL, mode);
}

static std::string compare_with_off(const planned_probe &probe)
{
	return probe_tests_gate(probe) ? compare_byte(CTRACE_GATE_SYMBOL, 0) : compare_mode();
}

static std::string test_switch(const std::string &label)
{
	std::string on = std::to_string(CTRACE_SWITCH_ON);

	return "{testb $" + on + ", " + label + "(%%rip)|test BYTE PTR " + label + "[rip], " + on +
	       "}";
}

/* Returns the label that the caller must put after the probe. */
static std::string emit_skip_unless_on(const planned_probe &probe)
{
	std::string skip = new_label();

	emit_asm(compare_with_off(probe) + "\n\tje " + skip);
	return skip;
}

/* A real jump insn and not an asm, so that GCC writes correct unwind tables for its target. */
static void emit_known_jump(rtx_code_label *target, rtx_code condition = UNKNOWN)
{
	rtx to = gen_rtx_LABEL_REF(VOIDmode, target);

	if (condition != UNKNOWN) {
		rtx flags = gen_rtx_REG(CCmode, FLAGS_REG);

		to = gen_rtx_IF_THEN_ELSE(VOIDmode,
					  gen_rtx_fmt_ee(condition, VOIDmode, flags, const0_rtx),
					  to, pc_rtx);
	}

	rtx_insn *jump = emit_jump_insn(gen_rtx_SET(pc_rtx, to));

	INSN_LOCATION(jump) = UNKNOWN_LOCATION;
	JUMP_LABEL(jump) = target;
	LABEL_NUSES(target)++;
}

static void emit_hook_call(const planned_probe &probe)
{
	size_t offset = offsetof(ctrace_hooks, hook) + probe.hook * sizeof(uint64_t);
	std::string slot = CTRACE_HOOKS_SYMBOL "+" + std::to_string(offset);

	emit_asm("{call *" + slot + "(%%rip)|call QWORD PTR " + slot + "[rip]}\n\t{nopl " +
		 probe.descriptor + "(%%rip)|nop DWORD PTR " + probe.descriptor + "[rip]}");
}

static void emit_load_address(rtx memory)
{
	emit_asm("{leaq %0, %%r11|lea r11, %0}", { memory });
}

static void emit_store(rtx scratch, int word)
{
	emit_asm("{movq %%r11, %0|mov %0, r11}",
		 { adjust_address_nv(scratch, DImode, word * sizeof(uint64_t)) });
}

static std::string adjust_cfa(int bytes)
{
	return dwarf2out_do_cfi_asm() ? "\n\t.cfi_adjust_cfa_offset " + std::to_string(bytes) : "";
}

static void emit_plain_probe(const planned_probe &probe)
{
	std::string skip = emit_skip_unless_on(probe);

	emit_hook_call(probe);
	emit_asm(skip + ":");
}

/*
 * After the epilogue, GCC's unwind tables still say that popped registers are saved in the red
 * zone, which a probe overwrites. A signal handler that unwinds would then read a wrong frame
 * pointer.
 */
static void mark_registers_restored()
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

/* Duplicates the `ret`, so that a probe that is off takes no jump. */
static void emit_return_probe(const planned_probe &probe, const std::string &routine)
{
	rtx_insn *ret = probe.site.insn;

	/* A return that changes the unwind state cannot be duplicated. */
	if (RTX_FRAME_RELATED_P(ret)) {
		emit_plain_probe(probe);
		return;
	}

	std::string on = new_label();

	emit_asm(probe.key_factor
			 ? compare_mode(CTRACE_MODE_TIMING) + "\n\tja " + routine + "\n\tje " + on
			 : compare_mode() + "\n\tjne " + on);
	INSN_LOCATION(get_last_insn()) = INSN_LOCATION(ret);

	rtx_insn *copy = emit_jump_insn(copy_insn(PATTERN(ret)));

	INSN_LOCATION(copy) = UNKNOWN_LOCATION;
	JUMP_LABEL(copy) = JUMP_LABEL(ret);
	emit_asm(on + ":");
	emit_hook_call(probe);
}

static void emit_indirect_tail_probe(const planned_probe &probe)
{
	std::string skip = emit_skip_unless_on(probe);

	emit_asm("push{q} %0" + adjust_cfa(UNITS_PER_WORD), { probe.site.target.address });
	emit_hook_call(probe);
	emit_asm("{addq $8, %%rsp|add rsp, 8}" + adjust_cfa(-UNITS_PER_WORD) + "\n" + skip + ":");
}

static void emit_point_probe(const planned_probe &probe)
{
	rtx operands = extract_asm_operands(PATTERN(probe.site.insn));
	std::string skip = emit_skip_unless_on(probe);

	/* With -fipa-ra, callers learn from the final insns which registers are clobbered. */
	emit_clobber(gen_rtx_REG(DImode, R11_REG));
	emit_load_address(ASM_OPERANDS_INPUT(operands, MARKER_FRAME));
	if (probe.hook == CTRACE_HOOK_ENTER_POINT) {
		rtx scratch = ASM_OPERANDS_INPUT(operands, MARKER_SCRATCH);

		emit_store(scratch, 0);
		for (int i = MARKER_FIRST_WORD; i < ASM_OPERANDS_INPUT_LENGTH(operands); i++) {
			emit_asm("{movq %0, %%r11|mov r11, %0}",
				 { ASM_OPERANDS_INPUT(operands, i) });
			emit_store(scratch, 1 + i - MARKER_FIRST_WORD);
		}
		emit_load_address(scratch);
	}
	emit_hook_call(probe);
	emit_asm(skip + ":");
}

static void emit_probe_before(const planned_probe &probe, const std::string &return_routine)
{
	if (probe.site.kind == AT_RETURN || probe.site.kind == AT_TAIL_CALL)
		mark_registers_restored();
	if (probe.site.kind == AT_RETURN)
		emit_return_probe(probe, return_routine);
	else if (probe.hook == CTRACE_HOOK_TAIL_INDIRECT)
		emit_indirect_tail_probe(probe);
	else
		emit_plain_probe(probe);
}

/* Whether the processor or a patching tool expects `insn` at exactly its address. */
static bool must_come_first(rtx_insn *insn)
{
	int code = NONJUMP_INSN_P(insn) ? recog_memoized(insn) : -1;

	return code >= 0 && (strcmp(get_insn_name(code), "nop_endbr") == 0 ||
			     strcmp(get_insn_name(code), "patchable_area") == 0);
}

/* Returns the insn that a probe must follow to be the first thing that runs after `place`. */
static rtx_insn *first_slot_after(rtx_insn *place)
{
	for (rtx_insn *next = NEXT_INSN(place); next; next = NEXT_INSN(next)) {
		if (must_come_first(next))
			place = next;
		else if (!NOTE_P(next) && !DEBUG_INSN_P(next))
			break;
	}
	return place;
}

/* A table may follow a jump through it, and a call that never returns may get a probe. */
static bool ends_with_jump(rtx_insn *barrier)
{
	rtx_insn *last = prev_nonnote_nondebug_insn(barrier);

	return last && (JUMP_P(last) ? !tablejump_p(last, nullptr, nullptr)
				     : CALL_P(last) && SIBLING_CALL_P(last));
}

/*
 * Maps each call, and the function's first insn, to the next place that control does not fall into.
 * Code that seldom runs can go there. It is in the same section, and often in reach of a short
 * jump.
 */
static std::map<rtx_insn *, rtx_insn *> find_gaps()
{
	std::map<rtx_insn *, rtx_insn *> gaps;
	rtx_insn *gap = get_last_insn();

	for (rtx_insn *insn = get_last_insn(); insn; insn = PREV_INSN(insn)) {
		if (is_section_switch(insn))
			gap = PREV_INSN(insn);
		else if (BARRIER_P(insn) && ends_with_jump(insn))
			gap = insn;
		else if (CALL_P(insn) || !PREV_INSN(insn))
			gaps[insn] = gap;
	}
	return gaps;
}

/* `emit_test` may jump to the label that it is given, where the hook is called. */
template <typename Emit>
static void insert_with_hook_aside(const planned_probe &probe, rtx_insn *place, rtx_insn *gap,
				   const std::string &before_hook, Emit emit_test)
{
	rtx_code_label *away = gen_label_rtx();
	rtx_code_label *back = gen_label_rtx();

	insert_after(gap, [&] {
		emit_label(away);
		if (!before_hook.empty())
			emit_asm(before_hook);
		emit_hook_call(probe);
		emit_known_jump(back);
		emit_barrier();
	});
	insert_after(first_slot_after(place), [&] {
		emit_test(away, back);
		emit_label(back);
	});
}

/* A probe that is off takes no jump. */
static void insert_after_call(const planned_probe &probe, rtx_insn *gap)
{
	insert_with_hook_aside(
		probe, probe.site.insn, gap, "", [&](rtx_code_label *away, rtx_code_label *) {
			emit_asm(probe.own_switch.empty() ? compare_mode()
							  : test_switch(probe.own_switch));
			emit_known_jump(away, NE);
		});
}

/* A call that is counted takes no jump. */
static void insert_counting_entry(const planned_probe &probe, rtx_insn *first, rtx_insn *gap)
{
	counting_code code = counting_code_for(probe.key_factor);

	insert_with_hook_aside(probe, first, gap, code.restore,
			       [&](rtx_code_label *away, rtx_code_label *back) {
				       emit_asm(compare_with_off(probe));
				       emit_known_jump(back, EQ);
				       emit_asm(code.find_thread);
				       emit_known_jump(away, EQ);
				       emit_asm(code.look_up);
				       emit_known_jump(away, GEU);
				       emit_asm(code.count + code.restore);
			       });
}

static void set_memory_operand(rtx operands, int index, rtx memory)
{
	ASM_OPERANDS_INPUT(operands, index) = memory;
	ASM_OPERANDS_INPUT_CONSTRAINT_EXP(operands, index) =
		gen_rtx_ASM_INPUT_loc(DImode, "o", BUILTINS_LOCATION);
}

/* Runs before register allocation, and reserves the stack space that probes will need. */
static unsigned reserve_stack(function *)
{
	rtx scratch = NULL_RTX;
	int scratch_words = 0;

	for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn)) {
		const marker *what = marker_in(insn);

		/* These probes push in mid-function, so this flag turns the red zone off. */
		if (what || (CALL_P(insn) && SIBLING_CALL_P(insn) && callee_of(insn).address))
			ix86_pc_thunk_call_expanded = true;
		if (!what)
			continue;

		rtx operands = extract_asm_operands(PATTERN(insn));
		int words = 1 + ASM_OPERANDS_INPUT_LENGTH(operands) - MARKER_FIRST_WORD;
		rtx frame = plus_constant(Pmode, virtual_incoming_args_rtx, -UNITS_PER_WORD);

		set_memory_operand(operands, MARKER_FRAME, gen_rtx_MEM(DImode, frame));
		if (what->kind != MARKER_ENTERS)
			continue;
		if (words > scratch_words) {
			scratch_words = words;
			scratch =
				assign_stack_local(BLKmode, words * UNITS_PER_WORD, BITS_PER_WORD);
		}
		set_memory_operand(operands, MARKER_SCRATCH,
				   gen_rtx_MEM(DImode, copy_rtx(XEXP(scratch, 0))));
	}
	return 0;
}

void emit_register(pass_body place_probes)
{
	pass_register(RTL_PASS, "ctrace_prepare", reserve_stack, PASS_POS_INSERT_BEFORE, "vregs");
	pass_register(RTL_PASS, "ctrace_probes", place_probes, PASS_POS_INSERT_BEFORE, "shorten");
}

unsigned emit_probes(function *, const std::vector<planned_probe> &probes)
{
	std::map<rtx_insn *, rtx_insn *> gaps = find_gaps();
	std::string return_routine = probes.empty() ? "" : counting_return_target();

	for (const planned_probe &probe : probes) {
		rtx_insn *insn = probe.site.kind == AT_ENTRY ? get_insns() : probe.site.insn;

		if (probe.position == PROBE_BEFORE) {
			insert_after(PREV_INSN(insn),
				     [&] { emit_probe_before(probe, return_routine); });
		} else if (probe.position == PROBE_INSTEAD) {
			insert_after(insn, [&] { emit_point_probe(probe); });
			SET_INSN_DELETED(insn);
		} else if (probe.site.kind == AT_CALL) {
			insert_after_call(probe, gaps[insn]);
		} else if (probe.site.kind == AT_ENTRY && probe.key_factor) {
			insert_counting_entry(probe, insn, gaps[insn]);
		} else {
			insert_after(first_slot_after(insn), [&] { emit_plain_probe(probe); });
		}
	}
	return 0;
}

/* This probe calls its hook from an asm statement, which is no call insn. */
bool is_hook_call(const rtx_insn *)
{
	return false;
}
