/*
 * One quantity over several runs, and whether two such differ by more than noise.
 *
 * A busy machine only ever adds time, and now and then a great deal. So runs are summed up by
 * their order, not by a mean and variance, and the slow end is trusted less than the fast one.
 */
#ifndef CTRACE_SPREAD_H
#define CTRACE_SPREAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct spread {
	int64_t median;
	/* Of five runs, the lowest and the second highest. */
	int64_t low;
	int64_t high;
};

/* Sorts the values, of which there is at least one. */
struct spread spread_of(int64_t *values, size_t count);

/* Whether all of `after` lies above all of `before` by more than `percent` of it. */
bool spread_exceeds(const struct spread *after, const struct spread *before, double percent);

#endif
