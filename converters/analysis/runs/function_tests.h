/*
 * Tests all the functions at once: ESTIMATE_RISK is about the chance that any interval misses.
 *
 * Five runs say little about one function's noise, but hundreds of functions say much. So times are
 * divided by a factor for each run, and each function's variance is drawn towards that of functions
 * of its size (a moderated t-test). The risk is divided by the functions' shares of the whole
 * (a weighted Bonferroni correction), which leaves most of it to those that matter.
 */
#ifndef CTRACE_FUNCTION_TESTS_H
#define CTRACE_FUNCTION_TESTS_H

#include <glib.h>

#include "converters/analysis/runs/estimate.h"

/* Each of `functions` is a struct amount for every run. Returns their estimates, to g_free(). */
struct estimate *estimate_functions(const struct design *design, const GPtrArray *functions,
				    bool is_time);

#endif
