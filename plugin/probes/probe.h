/*
 * What each processor's probe supplies: sites_*.cc recognises the statements that may get a probe,
 * and emit_*.cc generates the code of the probes that placement.cc has chosen. The x86-64 probe
 * works on final RTL, and the portable probe on optimised GIMPLE.
 */
#ifndef CTRACE_PLUGIN_PROBE_H
#define CTRACE_PLUGIN_PROBE_H

#include "plugin/base/pass.h"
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

enum probe_position {
	PROBE_BEFORE,
	PROBE_AFTER, /* runs first when control enters, comes back from a call or reaches a label */
	PROBE_INSTEAD, /* replaces a marker */
};

struct planned_probe {
	probe_site site;
	probe_position position;
	ctrace_hook hook;
	std::string descriptor; /* its label */
	std::string own_switch; /* its label, if it has one */
	int32_t key_factor;     /* of an entry or a return that counts calls without a hook; or 0 */
};

static inline bool probe_tests_gate(const planned_probe &probe)
{
	return probe.hook == CTRACE_HOOK_ENTER || probe.hook == CTRACE_HOOK_ENTER_POINT;
}

/* Returns all of the function's sites but its entry, which is no statement. */
std::vector<probe_site> probe_sites_of(function *current);

/* Registers `place_probes` at the stage that this processor's probes need, and helper passes. */
void emit_register(pass_body place_probes);

/* Must be called for every function, even with no probes. Returns GCC's TODO_ flags. */
unsigned emit_probes(function *current, const std::vector<planned_probe> &probes);

/* Whether entries and returns can count calls without a hook, and a probe can have a switch. */
extern const bool probes_are_machine_code;

/* Whether a call insn is a probe's own call of its hook. */
bool is_hook_call(const rtx_insn *call);

#endif
