/* Measures what probes add to a call, so that readers can take it out again. */
#ifndef CTRACE_PROBE_COST_H
#define CTRACE_PROBE_COST_H

#include "runtime/calls/recorder.h"

typedef void hook_installer(struct ctrace_hooks *hooks);

/* Sets the process's cost, of the hooks that `install` gives. Signals must be masked, and no
 * module's probes on. */
void probe_cost_measure(hook_installer *install);

/*
 * The cost changes with the processor's speed and load, so a busy thread measures it repeatedly.
 * Call it just before a masked transaction. Returns whether it has set `cost`.
 */
bool probe_cost_measure_again(struct recorder *recorder, uint64_t ticks, struct trace_cost *cost);

/* Sets process.event_cost_ns and process.unmask_ticks. */
void probe_cost_measure_masking(void);

/* An empty function with probes as the plugin writes them, in calibration_call_*.c. */
void calibration_call(void) __attribute__((visibility("hidden")));
extern struct ctrace_hooks calibration_hooks __attribute__((visibility("hidden")));
extern struct ctrace_body calibration_body __attribute__((visibility("hidden")));

#endif
