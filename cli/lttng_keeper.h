/* The process that sets a private session up, and takes it down whatever happens to `record`. */
#ifndef CTRACE_LTTNG_KEEPER_H
#define CTRACE_LTTNG_KEEPER_H

#include "cli/lttng_plan.h"

/*
 * Sends a struct error down `line`, empty if all is ready. Then waits for a struct trace_note, or
 * for the line to close, and answers with a struct lttng_outcome.
 */
_Noreturn void keeper_run(const struct session_plan *plan, int line);

#endif
