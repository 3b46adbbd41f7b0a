/* Measures what probes add to a call, so that readers can take it out again. */
#ifndef CTRACE_PROBE_COST_H
#define CTRACE_PROBE_COST_H

/* Sets the process's costs. For its first constructor, with signals blocked. */
void probe_cost_measure(void);

/* The same for the way to LTTng's provider, which times its own work. */
void probe_cost_measure_events(void);

#endif
