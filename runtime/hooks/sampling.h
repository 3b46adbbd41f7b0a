/* What a thread that may count calls does on the masked path, before the probe's own work. */
#ifndef CTRACE_SAMPLING_H
#define CTRACE_SAMPLING_H

#include "runtime/hooks/probe_cost.h"

/* Lets the process count calls once it has timed enough. `test` is as for counting_rule_set(). */
void sampling_allow(const char *test);

/* When the sampler asked for a sample, no later than `now`; or 0 if it has not. */
uint64_t sampling_asked_ticks(const struct recorder *recorder, uint64_t now);

/*
 * Opens the counted calls that are under way, takes the sample if `asked` is not 0, and starts or
 * stops counting. The transaction's time is then `now`. `probe` is NULL at the thread's end.
 */
void sampling_catch_up(struct transaction *tx, const struct probe *probe, uint64_t asked,
		       uint64_t now);

#endif
