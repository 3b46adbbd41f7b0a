#include "plugin/probes/probe.h"

std::vector<probe_site> probe_sites_of(function *current)
{
	std::map<rtx_insn *, probe_site_kind> labels;
	std::vector<probe_site> sites;
	eh_landing_pad pad;

	for (unsigned i = 1; vec_safe_iterate(current->eh->lp_array, i, &pad); i++)
		if (pad && pad->landing_pad)
			labels[pad->landing_pad] = AT_LANDING_PAD;
	for (rtx_insn_list *each = nonlocal_goto_handler_labels; each; each = each->next())
		labels[each->insn()] = AT_NONLOCAL_LABEL;

	for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn)) {
		if (const marker *what = marker_in(insn))
			sites.push_back({ AT_MARKER, insn, nullptr, {}, what });
		else if (CALL_P(insn))
			sites.push_back({ SIBLING_CALL_P(insn) ? AT_TAIL_CALL : AT_CALL, insn,
					  nullptr, callee_of(insn) });
		else if (JUMP_P(insn) && returnjump_p(insn))
			sites.push_back({ AT_RETURN, insn });
		else if (LABEL_P(insn) && labels.count(insn))
			sites.push_back({ labels[insn], insn });
	}
	return sites;
}
