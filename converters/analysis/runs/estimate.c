#include "converters/analysis/runs/estimate.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

#include "converters/analysis/runs/student.h"

enum {
	RUNS_PER_DISTURBED = 4, /* at most one run in so many is taken as disturbed */
	FENCE_RANGES = 2,       /* it lies beyond the others by so many times their range */
	FEWEST_FREEDOM_FOR_SLOPE = 3,
	OFFSETS_PER_MEAN = 50
};

/* Functions answer a slower machine by about this much more or less than in proportion. */
#define USUAL_SLOPE 0.4

/* An interval's ends stay within this, so that sums of them do not overflow. */
#define LARGEST_AMOUNT 0x1p61

static int compare_doubles(const void *left, const void *right)
{
	return (*(const double *)left > *(const double *)right) -
	       (*(const double *)left < *(const double *)right);
}

static int compare_amounts(const void *left, const void *right)
{
	int64_t a = ((const struct amount *)left)->value, b = ((const struct amount *)right)->value;

	return (a > b) - (a < b);
}

int64_t amounts_median(const struct design *design, const struct amount *amounts, enum side side)
{
	uint32_t count = design->runs[side];
	g_autofree struct amount *sorted =
		g_memdup2(amounts + design_first_run(design, side), count * sizeof(*amounts));

	qsort(sorted, count, sizeof(*sorted), compare_amounts);

	int64_t lower = sorted[(count - 1) / 2].value;

	return lower + (sorted[count / 2].value - lower) / 2;
}

/* Works from the first value, so that equal values give exactly that value. */
static double mean_of(const double *values, uint32_t count)
{
	double sum = 0;

	for (uint32_t i = 0; i < count; i++)
		sum += values[i] - values[0];
	return values[0] + sum / count;
}

static double variance_of(const double *values, uint32_t count)
{
	double mean = mean_of(values, count), sum = 0;

	for (uint32_t i = 0; i < count; i++)
		sum += (values[i] - mean) * (values[i] - mean);
	return count > 1 ? sum / (count - 1) : 0;
}

void contrast_add_noise(struct contrast *contrast, double variance, double freedom)
{
	double own = contrast->variance, sum = own + variance;

	/* Satterthwaite's approximation. */
	if (variance > 0)
		contrast->freedom =
			sum * sum / (own * own / contrast->freedom + variance * variance / freedom);
	contrast->variance = sum;
}

/* The caller frees them. */
static double *pair_differences(const struct design *design, const double *values)
{
	double *differences = design_new_values(design);

	for (uint32_t i = 0; i < design->runs[SIDE_OLD]; i++)
		differences[i] = values[design->pairs[i].run[SIDE_NEW]] -
				 values[design->pairs[i].run[SIDE_OLD]];
	return differences;
}

static struct contrast contrast_of(const struct design *design, const double *values)
{
	uint32_t olds = design->runs[SIDE_OLD], news = design->runs[SIDE_NEW];
	struct contrast contrast = { { mean_of(values, olds), mean_of(values + olds, news) },
				     .freedom = olds + news - 2 };
	double old = variance_of(values, olds), new = variance_of(values + olds, news);

	if (design->pairs) {
		g_autofree double *differences = pair_differences(design, values);

		contrast.variance = variance_of(differences, olds) / olds;
		contrast.freedom = olds - 1;
	} else if (olds == 1 || news == 1) {
		/* The single run is taken to vary like the others. */
		contrast.variance = (old + new) * (1.0 / olds + 1.0 / news);
	} else if (old + new > 0) {
		contrast.variance = old / olds;
		contrast.freedom = olds - 1;
		contrast_add_noise(&contrast, new / news, news - 1);
	}
	return contrast;
}

/*
 * A busy machine only ever adds time, and sometimes a great deal. So the fast runs show the usual
 * spread, and a run that lies far above the rest of its side is lowered to a fence above them.
 */
static void lower_disturbed(const struct design *design, double *logs)
{
	g_autofree double *sorted = g_memdup2(logs, design_run_count(design) * sizeof(*logs));
	double highest_kept[SIDE_COUNT];
	double spread = 0;

	for (int side = 0; side < SIDE_COUNT; side++) {
		double *own = sorted + design_first_run(design, side);
		uint32_t count = design->runs[side];

		qsort(own, count, sizeof(*own), compare_doubles);
		highest_kept[side] = own[count - 1 - count / RUNS_PER_DISTURBED];
		spread = fmax(spread, highest_kept[side] - own[0]);
	}
	for (uint32_t i = 0; i < design_run_count(design); i++)
		logs[i] =
			fmin(logs[i], highest_kept[design_side(design, i)] + FENCE_RANGES * spread);
}

/* Under strong drift a disturbed run may not stand out from its side, but its pair does. */
static void lower_in_disturbed_pairs(const struct design *design, double *logs)
{
	uint32_t count = design->runs[SIDE_OLD], kept = count - count / RUNS_PER_DISTURBED;
	g_autofree double *sorted = pair_differences(design, logs);
	uint32_t first = 0;

	qsort(sorted, count, sizeof(*sorted), compare_doubles);
	for (uint32_t i = 1; i + kept <= count; i++)
		if (sorted[i + kept - 1] - sorted[i] < sorted[first + kept - 1] - sorted[first])
			first = i;

	double low = sorted[first], high = sorted[first + kept - 1];
	double fence = FENCE_RANGES * (high - low);

	for (uint32_t i = 0; i < count; i++) {
		double *old = &logs[design->pairs[i].run[SIDE_OLD]];
		double *new = &logs[design->pairs[i].run[SIDE_NEW]];

		*new = fmin(*new, *old + high + fence);
		*old = fmin(*old, *new - low + fence);
	}
}

struct contrast contrast_of_logs(const struct design *design, double *logs)
{
	if (design->pairs)
		lower_in_disturbed_pairs(design, logs);
	lower_disturbed(design, logs);
	return contrast_of(design, logs);
}

/* What sampling adds to the variance of one side's mean. `factors` may be NULL. */
static double sampling_variance(const struct design *design, const struct amount *amounts,
				const double *factors, enum side side)
{
	uint32_t first = design_first_run(design, side), count = design->runs[side];
	double sum = 0;

	for (uint32_t i = first; i < first + count; i++)
		sum += amounts[i].variance / (factors ? factors[i] * factors[i] : 1);
	return sum / count / count;
}

/* How much more than in proportion a time follows the runs' factors. */
struct slope {
	double power;
	/* What fitting it costs a contrast. */
	double freedom_left; /* as a part of what it was */
	double widening;     /* of the variance */
};

static const struct slope no_slope = { 0, 1, 1 };

/*
 * A busy machine slows some functions more than others. This is a ridge regression, since runs are
 * few, and looks only within each side, so that it takes no change for the machine's doing.
 */
static struct slope fit_slope(const struct design *design, const double *logs,
			      const double *factors)
{
	uint32_t count = design_run_count(design);
	g_autofree double *slowness = design_new_values(design);
	double xx = 0, xy = 0, yy = 0;

	for (uint32_t i = 0; i < count; i++)
		slowness[i] = log(factors[i]);

	struct contrast x = contrast_of(design, slowness), y = contrast_of(design, logs);

	for (uint32_t i = 0; i < count; i++) {
		double dx = slowness[i] - x.mean[design_side(design, i)];
		double dy = logs[i] - y.mean[design_side(design, i)];

		xx += dx * dx;
		xy += dx * dy;
		yy += dy * dy;
	}

	double freedom = count - SIDE_COUNT;

	if (freedom < FEWEST_FREEDOM_FOR_SLOPE || yy == 0)
		return no_slope;

	double weight = xx + yy / freedom / (USUAL_SLOPE * USUAL_SLOPE);
	double gap = x.mean[SIDE_NEW] - x.mean[SIDE_OLD];
	double doubt = gap * gap / weight * design->runs[SIDE_OLD] * design->runs[SIDE_NEW] / count;
	double left = 1 - xx / weight / freedom;

	return (struct slope){ xy / weight, left, (1 + doubt) / left };
}

struct time_contrast contrast_of_times(const struct design *design, const struct amount *times,
				       const double *factors)
{
	uint32_t count = design_run_count(design);
	g_autofree double *logs = design_new_values(design);
	double mean = 0, variance = 0;

	for (uint32_t i = 0; i < count; i++) {
		mean += (double)times[i].value / count;
		variance += times[i].variance / count;
	}

	/* About one sample's time, if there are samples. */
	double sample_ns = variance / (mean + sqrt(variance) + 1);
	struct time_contrast contrast = { .offset = 1 + fmax(sample_ns, mean / OFFSETS_PER_MEAN) };

	for (uint32_t i = 0; i < count; i++)
		logs[i] =
			log((double)times[i].value / (factors ? factors[i] : 1) + contrast.offset);

	struct slope slope = factors ? fit_slope(design, logs, factors) : no_slope;

	for (uint32_t i = 0; factors && i < count; i++)
		logs[i] = log((double)times[i].value / pow(factors[i], 1 + slope.power) +
			      contrast.offset);
	contrast.full_variance = contrast_of(design, logs).variance * slope.widening;
	contrast.logs = contrast_of_logs(design, logs);
	contrast.logs.variance *= slope.widening;
	contrast.logs.freedom *= slope.freedom_left;
	for (int side = 0; side < SIDE_COUNT; side++)
		contrast.sampling_variance += sampling_variance(design, times, factors, side) /
					      exp(2 * contrast.logs.mean[side]);
	return contrast;
}

static int64_t rounded(double amount)
{
	return llround(fmax(-LARGEST_AMOUNT, fmin(amount, LARGEST_AMOUNT)));
}

struct estimate estimate_from_times(const struct time_contrast *contrast, double risk)
{
	const struct contrast *logs = &contrast->logs;
	double margin = student_limit(risk, logs->freedom) *
			sqrt(fmax(logs->variance, contrast->sampling_variance));
	int64_t old = MAX(rounded(exp(logs->mean[SIDE_OLD]) - contrast->offset), 0);
	int64_t new[3];

	for (int i = 0; i < 3; i++)
		new[i] = MAX(
			rounded(exp(logs->mean[SIDE_NEW] + (i - 1) * margin) - contrast->offset),
			0);
	return (struct estimate){ { old, new[1] }, .low = new[0] - old, .high = new[2] - old };
}

struct estimate estimate_from_amounts(const struct design *design, const struct amount *amounts,
				      bool is_time, double risk)
{
	struct estimate estimate = { .lacks_noise = is_time };
	g_autofree double *values = design_new_values(design);
	double sampling = 0;

	/* Less its side's median, even a huge count is exact as a double. */
	for (int side = 0; side < SIDE_COUNT; side++) {
		estimate.typical[side] = amounts_median(design, amounts, side);
		sampling += sampling_variance(design, amounts, NULL, side);
	}
	for (uint32_t i = 0; i < design_run_count(design); i++)
		values[i] = (double)(amounts[i].value - estimate.typical[design_side(design, i)]);

	struct contrast contrast = contrast_of(design, values);
	double shift = contrast.mean[SIDE_NEW] - contrast.mean[SIDE_OLD];
	double margin = 0;

	if (contrast.variance > 0)
		margin = student_limit(risk, contrast.freedom) * sqrt(contrast.variance);
	if (sampling > 0)
		margin = fmax(margin, student_limit(risk, INFINITY) * sqrt(sampling));

	/* The test is of the means, so its interval is widened to hold the medians' change. */
	int64_t change = estimate.typical[SIDE_NEW] - estimate.typical[SIDE_OLD];

	estimate.low = change + rounded(fmin(shift - margin, 0));
	estimate.high = change + rounded(fmax(shift + margin, 0));
	return estimate;
}

static int agreed_sign(const struct design *design, const struct amount *amounts)
{
	int sum = 0;

	for (uint32_t i = 0; design->pairs && i < design->runs[SIDE_OLD]; i++)
		sum += compare_amounts(&amounts[design->pairs[i].run[SIDE_NEW]],
				       &amounts[design->pairs[i].run[SIDE_OLD]]);
	return abs(sum) == (int)design->runs[SIDE_OLD] ? (sum > 0) - (sum < 0) : 0;
}

struct estimate estimate_alone(const struct design *design, const struct amount *amounts,
			       bool is_time)
{
	if (!is_time || !design_shows_noise(design))
		return estimate_from_amounts(design, amounts, is_time, ESTIMATE_RISK);

	struct time_contrast contrast = contrast_of_times(design, amounts, NULL);
	struct estimate estimate = estimate_from_times(&contrast, ESTIMATE_RISK);

	estimate.agreed_sign = agreed_sign(design, amounts);
	return estimate;
}
