#include "plugin/probes.h"

#include "plugin/calls.h"
#include "plugin/instructions.h"
#include "plugin/machine.h"
#include "plugin/markers.h"
#include "plugin/pass.h"
#include "plugin/selection.h"

namespace
{

bool written;

/* Puts the instructions that `emit` makes after `place`. */
template <typename Emit> void insert_after(rtx_insn *place, Emit emit)
{
	start_sequence();
	emit();

	rtx_insn *sequence = get_insns();

	end_sequence();
	emit_insn_after_noloc(sequence, place, nullptr);
}

void insert_label_after(rtx_insn *place, const std::string &label)
{
	insert_after(place, [&] { machine_emit_text(label + ":"); });
}

/* Where a probe goes that is to run first when control arrives behind `place`. */
rtx_insn *arrival_after(rtx_insn *place)
{
	for (rtx_insn *next = NEXT_INSN(place); next; next = NEXT_INSN(next)) {
		if (machine_must_come_first(next))
			place = next;
		else if (!NOTE_P(next) && !DEBUG_INSN_P(next))
			break;
	}
	return place;
}

void probe_arrival(rtx_insn *place, ctrace_hook hook, const body_descriptors &body)
{
	insert_after(arrival_after(place), [&] { machine_emit_probe(hook, body.label); });
}

call_place place_of(const rtx_insn *call, const callee &target)
{
	return { INSN_LOCATION(call),
		 target.continues_caller ? unsigned(CTRACE_PLACE_CONTINUES_CALLER) : 0,
		 target.name_hash };
}

void probe_tail_call(rtx_insn *call, body_descriptors *body)
{
	callee target = callee_of(call);
	std::string point = body->add_point(body->function, place_of(call, target));

	insert_after(PREV_INSN(call), [&] {
		if (target.address)
			machine_emit_indirect_tail_probe(target.address, point);
		else
			machine_emit_probe(CTRACE_HOOK_TAIL, point);
	});
	/* A target that goes by another name can be recognised only from the jump itself. */
	if (!target.address && !(target.function && source_function_of(target.function)))
		insert_label_after(
			PREV_INSN(call),
			body->add_call({ UNKNOWN_LOCATION, CTRACE_PLACE_JUMP, target.name_hash }));
}

void probe_call(rtx_insn *call, body_descriptors *body)
{
	callee target = callee_of(call);
	call_place place = place_of(call, target);
	bool lands = find_reg_note(call, REG_SETJMP, NULL_RTX);

	if (instructions_need_probe_before(call))
		insert_after(PREV_INSN(call),
			     [&] { machine_emit_probe(CTRACE_HOOK_RETURNED, body->label); });
	if (lands || callee_may_return_unseen(call, target)) {
		probe_arrival(call, lands ? CTRACE_HOOK_LANDED : CTRACE_HOOK_RETURNED, *body);
		place.flags |= CTRACE_PLACE_WATCHED;
	}
	insert_label_after(call, body->add_call(place));
}

void probe_marker(rtx_insn *insn, rtx operands, const marker &what, body_descriptors *body)
{
	unsigned flags = (what.inlined ? CTRACE_PLACE_INLINED : 0) |
			 (what.continues_caller ? CTRACE_PLACE_CONTINUES_CALLER : 0);
	std::string point = body->add_point(what.function, { what.call, flags, 0 });

	insert_after(insn, [&] {
		machine_emit_point_probe(what.kind == MARKER_ENTERS, operands, point);
	});
	SET_INSN_DELETED(insn);
}

void probe_landing_places(function *current, const body_descriptors &body)
{
	std::map<rtx_insn *, ctrace_hook> places;
	std::vector<rtx_insn *> in_order;
	eh_landing_pad pad;

	for (unsigned i = 1; vec_safe_iterate(current->eh->lp_array, i, &pad); i++)
		if (pad && pad->landing_pad)
			places[pad->landing_pad] = CTRACE_HOOK_CAUGHT;
	for (rtx_insn_list *each = nonlocal_goto_handler_labels; each; each = each->next())
		places[each->insn()] = CTRACE_HOOK_LANDED;
	for (rtx_insn *insn = get_insns(); insn && !places.empty(); insn = NEXT_INSN(insn))
		if (LABEL_P(insn) && places.count(insn))
			probe_arrival(insn, places[insn], body);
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

/* OpenMP's outlined bodies are the program's code too, but are born already lowered. */
const source_function *probed_source(function *current)
{
	source_function *source = source_function_of(current->decl);

	if (!source && cgraph_node::get(current->decl)->parallelized_function) {
		source = source_function_add(current->decl);
		selection_decide(current->decl, nullptr, source);
	}
	return source && source->probed && !current->calls_eh_return ? source : nullptr;
}

unsigned insert_probes(function *current)
{
	body_descriptors body;
	std::vector<rtx_insn *> insns;
	bool has_points = false;
	bool enters_at_point = false;
	marker what;

	body.function = probed_source(current);
	for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn)) {
		if (NONDEBUG_INSN_P(insn))
			insns.push_back(insn);
		if (marker_in_insn(insn, &what)) {
			has_points = true;
			enters_at_point |= what.kind == MARKER_ENTERS && !what.inlined;
		}
	}
	calls_summarise(body.function);
	if (!body.function && !has_points)
		return 0;

	if (body.function && !enters_at_point)
		probe_arrival(get_insns(), CTRACE_HOOK_ENTER, body);
	for (rtx_insn *insn : insns) {
		if (rtx operands = marker_in_insn(insn, &what))
			probe_marker(insn, operands, what, &body);
		else if (CALL_P(insn) && !SIBLING_CALL_P(insn))
			probe_call(insn, &body);
		else if (CALL_P(insn) && body.function)
			probe_tail_call(insn, &body);
		else if (JUMP_P(insn) && returnjump_p(insn) && body.function)
			insert_after(PREV_INSN(insn),
				     [&] { machine_emit_probe(CTRACE_HOOK_LEAVE, body.label); });
	}
	probe_landing_places(current, body);
	machine_measure_frame(&body);
	label_code(&body);
	insert_after(get_last_insn(), [&] { machine_emit_text(body.finish()); });
	written = true;
	return 0;
}

unsigned keep_exits(function *current)
{
	if (probed_source(current))
		calls_keep_callback_exits(current);
	return 0;
}

unsigned prepare(function *current)
{
	machine_prepare(current);
	return 0;
}

} // namespace

void probes_register()
{
	pass_register(GIMPLE_PASS, "ctrace_exits", keep_exits, PASS_POS_INSERT_BEFORE, "optimized");
	pass_register(RTL_PASS, "ctrace_prepare", prepare, PASS_POS_INSERT_BEFORE, "vregs");
	pass_register(RTL_PASS, "ctrace_probes", insert_probes, PASS_POS_INSERT_BEFORE, "shorten");
}

bool probes_were_written()
{
	return written;
}
