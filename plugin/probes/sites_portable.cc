#include "plugin/probes/probe.h"

std::vector<probe_site> probe_sites_of(function *current)
{
	std::vector<probe_site> sites;

	for (gimple *statement : statements_of(current)) {
		gcall *call = dyn_cast<gcall *>(statement);
		glabel *label = dyn_cast<glabel *>(statement);

		if (const marker *what = marker_in(statement)) {
			sites.push_back({ AT_MARKER, nullptr, statement, {}, what });
		} else if (gimple_code(statement) == GIMPLE_RETURN ||
			   gimple_call_builtin_p(statement, BUILT_IN_RETURN)) {
			sites.push_back({ AT_RETURN, nullptr, statement });
		} else if (gimple_call_builtin_p(statement, BUILT_IN_SETJMP_RECEIVER) ||
			   (label && DECL_NONLOCAL(gimple_label_label(label)))) {
			sites.push_back({ AT_NONLOCAL_LABEL, nullptr, statement });
		} else if (label && EH_LANDING_PAD_NR(gimple_label_label(label))) {
			sites.push_back({ AT_LANDING_PAD, nullptr, statement });
		} else if (call && !gimple_call_internal_p(call)) {
			/* A tail call is both: GCC may yet find that it cannot make it a jump. */
			if (gimple_call_tail_p(call))
				sites.push_back({ AT_TAIL_CALL, nullptr, call, callee_of(call) });
			sites.push_back({ AT_CALL, nullptr, call, callee_of(call) });
		}
	}
	return sites;
}
