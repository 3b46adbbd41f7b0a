/*
 * The spread of one quantity over several runs, and whether two spreads differ by more than noise.
 *
 * A busy machine only ever adds time, and sometimes a great deal. So a spread uses ranks instead of
 * a mean and a variance, and trusts the slow runs less than the fast ones.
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
