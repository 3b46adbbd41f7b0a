/* Measures what probes add to a call, so that readers can take it out again. */
#ifndef CTRACE_PROBE_COST_H
#define CTRACE_PROBE_COST_H

#include "runtime/calls/transaction.h"
#include "runtime/hooks/switching.h"

/*
 * Sets the process's cost, of the hooks that `install` gives. Signals must be masked, and no
 * module's probes on.
 */
void probe_cost_measure(hook_installer *install);

/* What has been measured anew is not 0. */
struct measured_costs {
	struct trace_cost timing;
	uint32_t counting; /* as trace_counting.unit_cost */
};

/*
 * The costs change with the processor's speed and load, so a busy thread measures them repeatedly.
 * Call the first just before a masked transaction, and the second in it.
 */
void probe_cost_measure_again(struct recorder *recorder, uint64_t ticks,
			      struct measured_costs *costs);
void probe_cost_write(struct transaction *tx, const struct measured_costs *costs);

/* Sets process.event_cost_ns and process.unmask_ticks. */
void probe_cost_measure_masking(void);

enum {
	CALIBRATION_KEY_FACTOR = 0x61c88647
};

/* An empty function with probes as the plugin writes them, in calibration_call_*.c. */
void calibration_call(void) __attribute__((visibility("hidden")));
extern struct ctrace_body calibration_body __attribute__((visibility("hidden")));

#endif
