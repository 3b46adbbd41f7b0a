#include "plugin/probes/bodies.h"

#include "plugin/base/machine.h"

namespace
{

bool written;

void measure_frame(body_descriptors *body)
{
	poly_int64 bytes = machine_frame_bytes();
	HOST_WIDE_INT distance = MAX(constant_lower_bound(bytes) - UNITS_PER_WORD, 0);
	bool varies = cfun->calls_alloca || !bytes.is_constant();
	HOST_WIDE_INT slack = 0;

	for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn))
		if (rtx note =
			    INSN_P(insn) ? find_reg_note(insn, REG_ARGS_SIZE, NULL_RTX) : NULL_RTX)
			slack = MAX(slack, get_args_size(note).to_constant());
	/* The layout guesses the padding, and leaves out the two words that may lie above it. */
	if (crtl->stack_realign_needed) {
		HOST_WIDE_INT alignment = crtl->stack_alignment_needed / BITS_PER_UNIT;

		distance = MAX(distance - alignment, 0);
		slack += 3 * alignment + 2 * UNITS_PER_WORD;
	}
	body->frame_distance = MIN(distance, INT32_MAX);
	body->frame_slack = varies || distance > INT32_MAX ? UINT32_MAX : MIN(slack, INT32_MAX);
}

void label_code(body_descriptors *body)
{
	auto begin_part = [body](rtx_insn *after) {
		body->code.push_back({ new_label(), new_label() });
		insert_label_after(after, body->code.back().start);
	};

	begin_part(get_insns());
	for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn)) {
		if (NOTE_P(insn) && NOTE_KIND(insn) == NOTE_INSN_SWITCH_TEXT_SECTIONS) {
			insert_label_after(PREV_INSN(insn), body->code.back().end);
			begin_part(insn);
		}
	}
	insert_label_after(get_last_insn(), body->code.back().end);
}

} // namespace

void emit_asm(const std::string &text, const std::vector<rtx> &operands)
{
	rtvec inputs = rtvec_alloc(operands.size());
	rtvec constraints = rtvec_alloc(operands.size());

	for (size_t i = 0; i < operands.size(); i++) {
		RTVEC_ELT(inputs, i) = copy_rtx(operands[i]);
		RTVEC_ELT(constraints, i) =
			gen_rtx_ASM_INPUT_loc(GET_MODE(operands[i]), "X", BUILTINS_LOCATION);
	}

	rtx pattern = gen_rtx_ASM_OPERANDS(VOIDmode, ggc_strdup(text.c_str()), "", 0, inputs,
					   constraints, rtvec_alloc(0), BUILTINS_LOCATION);

	MEM_VOLATILE_P(pattern) = true;
	INSN_LOCATION(emit_insn(pattern)) = UNKNOWN_LOCATION;
}

void insert_label_after(rtx_insn *place, const std::string &label)
{
	insert_after(place, [&] { emit_asm(label + ":"); });
}

call_place place_of(const callee &target)
{
	return { target.location,
		 target.continues_caller ? unsigned(CTRACE_PLACE_CONTINUES_CALLER) : 0,
		 target.name_hash };
}

call_place place_of(const marker &what)
{
	unsigned flags = (what.inlined ? CTRACE_PLACE_INLINED : 0) |
			 (what.continues_caller ? CTRACE_PLACE_CONTINUES_CALLER : 0);

	return { what.call, flags, 0 };
}

void body_add_call(body_descriptors *body, rtx_insn *call, const callee &target)
{
	call_place place = place_of(target);

	if (callee_needs_watching(target))
		place.flags |= CTRACE_PLACE_WATCHED;
	insert_label_after(call, body->add_call(place));
}

void body_write(body_descriptors *body)
{
	measure_frame(body);
	label_code(body);
	insert_after(get_last_insn(), [&] { emit_asm(body->finish()); });
	written = true;
}

bool bodies_were_written()
{
	return written;
}
