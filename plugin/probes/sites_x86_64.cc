/*
 * Puts the tuned probes into finished code, where no optimisation can see or move them:
 *
 *	f:			f:	ENTER
 *		call g			call g
 *					RETURNED	if g may end in a tail call
 *		je 1f			je 1f
 *		 		=>	LEAVE
 *		ret			ret
 *	1:			1:	TAIL
 *		jmp h			jmp h
 */
#include "plugin/base/pass.h"
#include "plugin/counting/instructions.h"
#include "plugin/probes/bodies.h"
#include "plugin/probes/emit_x86_64.h"
#include "plugin/probes/placement.h"

namespace
{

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

/* `next_part` is where the function goes on in another section, if it does. */
void probe_return_from(rtx_insn *call, const callee &target, const body_descriptors &body,
		       rtx_insn *next_part)
{
	detour labels;

	std::string named_switch = std::to_string(offsetof(ctrace_hooks, named_on));

	insert_after(arrival_after(call), [&] {
		labels = machine_emit_detour_test(target.names_thread ? named_switch
								      : callee_verdict(target));
	});
	insert_after(next_part ? PREV_INSN(next_part) : get_last_insn(), [&] {
		machine_emit_detour(labels,
				    target.lands          ? CTRACE_HOOK_LANDED
				    : target.names_thread ? CTRACE_HOOK_NAMED
							  : CTRACE_HOOK_RETURNED,
				    body.label);
	});
}

void probe_return(rtx_insn *ret, const body_descriptors &body)
{
	insert_after(PREV_INSN(ret), [&] {
		machine_emit_end_of_frame();
		machine_emit_leave_probe(ret, body.label);
	});
}

void probe_tail_call(rtx_insn *call, body_descriptors *body)
{
	callee target = callee_of(call);
	std::string point = body->add_point(body->function, place_of(target));

	insert_after(PREV_INSN(call), [&] {
		machine_emit_end_of_frame();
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

void probe_call(rtx_insn *call, body_descriptors *body, rtx_insn *next_part)
{
	callee target = callee_of(call);

	if (instructions_need_probe_before(call))
		insert_after(PREV_INSN(call),
			     [&] { machine_emit_probe(CTRACE_HOOK_RETURNED, body->label); });
	if (callee_needs_watching(target) || target.names_thread)
		probe_return_from(call, target, *body, next_part);
	body_add_call(body, call, target);
}

void probe_marker(rtx_insn *insn, rtx operands, const marker &what, body_descriptors *body)
{
	std::string point = body->add_point(what.function, place_of(what));

	insert_after(insn, [&] {
		machine_emit_point_probe(what.kind == MARKER_ENTERS, operands, point);
	});
	SET_INSN_DELETED(insn);
}

void probe_landing_places(function *current, const body_descriptors &body)
{
	std::map<rtx_insn *, ctrace_hook> places;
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

unsigned insert_probes(function *current)
{
	body_descriptors body;
	std::vector<rtx_insn *> insns;
	rtx_insn *next_part = nullptr;
	bool has_points = false;
	bool enters_at_point = false;
	marker what;

	body.function = probed_source(current);
	for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn)) {
		if (NOTE_P(insn) && NOTE_KIND(insn) == NOTE_INSN_SWITCH_TEXT_SECTIONS)
			next_part = insn;
		if (NONDEBUG_INSN_P(insn) || insn == next_part)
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
		if (insn == next_part)
			next_part = nullptr;
		else if (rtx operands = marker_in_insn(insn, &what))
			probe_marker(insn, operands, what, &body);
		else if (CALL_P(insn) && !SIBLING_CALL_P(insn))
			probe_call(insn, &body, next_part);
		else if (CALL_P(insn) && body.function)
			probe_tail_call(insn, &body);
		else if (JUMP_P(insn) && returnjump_p(insn) && body.function)
			probe_return(insn, body);
	}
	probe_landing_places(current, body);
	body_write(&body);
	return 0;
}

unsigned prepare(function *current)
{
	machine_prepare(current);
	return 0;
}

} // namespace

void machine_register_probes()
{
	pass_register(RTL_PASS, "ctrace_prepare", prepare, PASS_POS_INSERT_BEFORE, "vregs");
	pass_register(RTL_PASS, "ctrace_probes", insert_probes, PASS_POS_INSERT_BEFORE, "shorten");
}
