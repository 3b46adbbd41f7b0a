/*
 * Recognises the statements that may get a probe. The x86-64 probe looks at final RTL, and the
 * portable probe at optimised GIMPLE. placement.cc decides which of the sites get one.
 */
#ifndef CTRACE_PROBE_SITES_H
#define CTRACE_PROBE_SITES_H

#include "plugin/functions/callees.h"
#include "plugin/markers/marker.h"

enum probe_site_kind {
	AT_ENTRY,
	AT_RETURN,
	AT_CALL, /* a call that may come back to the next statement */
	AT_TAIL_CALL,
	AT_MARKER,
	AT_LANDING_PAD,    /* where an exception arrives */
	AT_NONLOCAL_LABEL, /* where a nonlocal goto or __builtin_longjmp() arrives */
};

struct probe_site {
	probe_site_kind kind;
	rtx_insn *insn = nullptr;     /* for the x86-64 probe */
	gimple *statement = nullptr;  /* for the portable probe */
	callee target = {};           /* of a call or a tail call */
	const marker *what = nullptr; /* of a marker */
};

/* Returns all of the function's sites but its entry, which is no statement. */
std::vector<probe_site> probe_sites_of(function *current);

#endif
