/*
 * How much one quantity changed between the old runs and the new ones, by a t-test: on the
 * differences within pairs if there are pairs, and else Welch's.
 *
 * A busy machine multiplies times, so those are compared as logarithms. Other amounts are compared
 * as they are, and if no run differs from its side, the interval is a single number.
 */
#ifndef CTRACE_ESTIMATE_H
#define CTRACE_ESTIMATE_H

#include <stdbool.h>

#include "converters/analysis/runs/design.h"

/* The chance that an interval misses the true change. */
#define ESTIMATE_RISK 0.05

/* In one run. */
struct amount {
	int64_t value;
	double variance; /* that sampling gives it */
};

struct estimate {
	int64_t typical[SIDE_COUNT];
	/* The interval of the change from the one to the other. */
	int64_t low;
	int64_t high;
	bool lacks_noise; /* one time a side: the interval allows for sampling alone */
	int agreed_sign;  /* 1 if the amount grew in every pair, and -1 if it shrank; or 0 */
};

/* The means of the two sides, and how well their difference is known. */
struct contrast {
	double mean[SIDE_COUNT];
	double variance; /* of the difference */
	double freedom;  /* the degrees of freedom of that variance */
};

/* A contrast of log(time + offset). The offset gives a time of 0 a logarithm. */
struct time_contrast {
	struct contrast logs;
	double offset;
	double sampling_variance; /* the least that `logs.variance` can truly be */
	double full_variance;     /* what it would be if no run were taken as disturbed */
};

int64_t amounts_median(const struct design *design, const struct amount *amounts, enum side side);

/* Whether runs can show how much they vary: one side must have several. */
static inline bool design_shows_noise(const struct design *design)
{
	return design_run_count(design) > SIDE_COUNT;
}

/* Adds the variance of an independent error. */
void contrast_add_noise(struct contrast *contrast, double variance, double freedom);

/* Of logarithms of times. It lowers those of disturbed runs first. */
struct contrast contrast_of_logs(const struct design *design, double *logs);

/* Divides each run's time by its factor, unless `factors` is NULL. */
struct time_contrast contrast_of_times(const struct design *design, const struct amount *times,
				       const double *factors);

struct estimate estimate_from_times(const struct time_contrast *contrast, double risk);
struct estimate estimate_from_amounts(const struct design *design, const struct amount *amounts,
				      bool is_time, double risk);

/* For a quantity that is tested by itself, such as the whole run's time. */
struct estimate estimate_alone(const struct design *design, const struct amount *amounts,
			       bool is_time);

#endif
