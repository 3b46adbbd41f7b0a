/*
 * Finds the counts that a filter turns into estimates. The count of a counted arc is exact, but its
 * division among the paths to its caller is not. So the count stays exact only if the filter treats
 * the arc alike at every place where the caller can have been.
 */
#ifndef CTRACE_FILTER_ESTIMATES_H
#define CTRACE_FILTER_ESTIMATES_H

#include "converters/analysis/filter/filter_rule.h"

/* For the plays of one thread. */
struct filter_estimates *filter_estimates_new(const struct filter_rule *rule);
void filter_estimates_free(struct filter_estimates *estimates);

/* Notes a call with CALL_SUMMED, and the place at which it stands. */
void filter_estimates_add(struct filter_estimates *estimates, struct call *call,
			  struct filter_place place, bool is_in_range);

/* Adds CALLS_ESTIMATED and CALLERS_ESTIMATED to `verdicts`, which has every played function's. */
void filter_estimates_mark(struct filter_estimates *estimates, uint16_t *verdicts);

#endif
