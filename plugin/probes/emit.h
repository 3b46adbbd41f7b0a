/* Generates the code of the probes that placement.cc has chosen. */
#ifndef CTRACE_EMIT_H
#define CTRACE_EMIT_H

#include "plugin/base/pass.h"
#include "plugin/probes/sites.h"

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
};

/* Registers `place_probes` at the stage that this processor's probes need, and helper passes. */
void emit_register(pass_body place_probes);

/* Must be called for every function, even with no probes. Returns GCC's TODO_ flags. */
unsigned emit_probes(function *current, const std::vector<planned_probe> &probes);

/* Whether a call insn is a probe's own call of its hook. */
bool is_hook_call(const rtx_insn *call);

#endif
