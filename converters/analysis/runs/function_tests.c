#include "converters/analysis/runs/function_tests.h"

#include <math.h>
#include <stdlib.h>

#include "converters/analysis/runs/student.h"

enum {
	FEWEST_PEERS = 10, /* fewer functions cannot speak for the machine, or for each other */
	SIZE_PEERS = 31,   /* so many functions of about one size tell its usual variance */
	PEER_RATIO = 100,  /* but none that is over so many times as large or as small */
	LENT_FREEDOM = 8,  /* the usual variance counts like so many more runs */
	UNUSUAL_RATIO = 3  /* but for less where a function varies over so many times as much */
};

#define LEAST_VOTING_SHARE 0.001
#define OWN_PART_OF_RISK 0.1
#define LEAST_SINGLE_CHANGE 0.001 /* of the whole time, with one run a side */
#define LEAST_VARIANCE 1e-12      /* has a logarithm */

struct tested {
	const struct amount *amounts;
	uint32_t index;
	double size; /* its mean amount */
	double share;
	struct time_contrast contrast;
};

static int compare_sizes(const void *left, const void *right)
{
	const struct tested *a = left, *b = right;

	if (a->size != b->size)
		return a->size < b->size ? 1 : -1;
	return (a->index > b->index) - (a->index < b->index);
}

/* The functions that have any amount, largest first. */
static GArray *rank(const struct design *design, const GPtrArray *functions)
{
	GArray *ranked = g_array_new(FALSE, FALSE, sizeof(struct tested));
	double total = 0;

	for (uint32_t i = 0; i < functions->len; i++) {
		struct tested tested = { .amounts = functions->pdata[i], .index = i };

		for (uint32_t run = 0; run < design_run_count(design); run++)
			tested.size +=
				fabs((double)tested.amounts[run].value) / design_run_count(design);
		total += tested.size;
		if (tested.size > 0)
			g_array_append_val(ranked, tested);
	}
	for (uint32_t i = 0; i < ranked->len; i++)
		g_array_index(ranked, struct tested, i).share =
			g_array_index(ranked, struct tested, i).size / total;
	g_array_sort(ranked, compare_sizes);
	return ranked;
}

struct vote {
	double value;
	double weight;
};

static int compare_votes(const void *left, const void *right)
{
	double a = ((const struct vote *)left)->value, b = ((const struct vote *)right)->value;

	return (a > b) - (a < b);
}

static double weighted_median(struct vote *votes, uint32_t count)
{
	double rest = 0;
	uint32_t i = 0;

	qsort(votes, count, sizeof(*votes), compare_votes);
	for (uint32_t j = 0; j < count; j++)
		rest += votes[j].weight / 2;
	while (i + 1 < count && (rest -= votes[i].weight) > 0)
		i++;
	return votes[i].value;
}

/* The mean logarithm of the function's times, which is infinite if one is 0. */
static double mean_log(const struct design *design, const struct tested *tested)
{
	double sum = 0;

	for (uint32_t run = 0; run < design_run_count(design); run++)
		sum += log((double)tested->amounts[run].value);
	return sum / design_run_count(design);
}

/*
 * How slow each run was for most functions, as a logarithm: the median of their times' ratios to
 * their usual times. It is 0 throughout if too few functions have a say.
 */
static double *run_slowness(const struct design *design, const struct tested *ranked,
			    uint32_t count)
{
	double *slowness = design_new_values(design);
	const struct tested **voters = g_new(const struct tested *, count);
	double *usual = g_new(double, count);
	struct vote *votes = g_new(struct vote, count);
	uint32_t voting = 0;

	for (uint32_t i = 0; i < count && ranked[i].share >= LEAST_VOTING_SHARE; i++) {
		usual[voting] = mean_log(design, &ranked[i]);
		if (isfinite(usual[voting]))
			voters[voting++] = &ranked[i];
	}
	for (uint32_t run = 0; voting >= FEWEST_PEERS && run < design_run_count(design); run++) {
		/* Large functions are measured best, but a few must not outvote the rest. */
		for (uint32_t i = 0; i < voting; i++)
			votes[i] = (struct vote){
				log((double)voters[i]->amounts[run].value) - usual[i],
				fmin(voters[i]->size, voters[FEWEST_PEERS - 1]->size)
			};
		slowness[run] = weighted_median(votes, voting);
	}
	g_free(voters);
	g_free(usual);
	g_free(votes);
	return slowness;
}

/*
 * The variance that is usual at the size of ranked[at], from a line through its peers' logarithms.
 * It is 0 if there are too few peers.
 */
static double usual_variance(const struct tested *ranked, uint32_t count, uint32_t at)
{
	uint32_t peers = MIN(count, SIZE_PEERS);
	uint32_t first = MIN(at - MIN(at, peers / 2), count - peers);
	double n = 0, x = 0, y = 0, xx = 0, xy = 0;

	for (uint32_t i = first; i < first + peers; i++) {
		double size = log(ranked[i].size / ranked[at].size);
		double variance = log(fmax(ranked[i].contrast.full_variance, LEAST_VARIANCE));

		if (fabs(size) > log(PEER_RATIO))
			continue;
		n++;
		x += size;
		y += variance;
		xx += size * size;
		xy += size * variance;
	}

	if (n < FEWEST_PEERS)
		return 0;

	/* Relative noise falls with size, but no faster than that of counting samples. */
	double slope = fmax(-1, fmin((xy - x * y / n) / (xx - x * x / n + LEAST_VARIANCE), 0));
	double freedom = ranked[at].contrast.logs.freedom;

	/* The mean logarithm of estimated variances is too low by the last two terms. */
	return exp((y - slope * x) / n + 1 / freedom + 1 / (3 * freedom * freedom));
}

static struct estimate estimate_with(struct time_contrast contrast, const struct contrast *common,
				     double risk)
{
	contrast_add_noise(&contrast.logs, common->variance, common->freedom);
	return estimate_from_times(&contrast, risk);
}

static struct estimate test_time(const struct tested *tested, double usual,
				 const struct contrast *common)
{
	struct time_contrast moderated = tested->contrast, alone = tested->contrast;
	struct contrast *logs = &moderated.logs;
	double risk = ESTIMATE_RISK * tested->share;

	if (usual == 0)
		return estimate_with(alone, common, risk);

	double lent = LENT_FREEDOM *
		      fmin(1, UNUSUAL_RATIO * usual / fmax(logs->variance, LEAST_VARIANCE));

	logs->variance = (logs->freedom * logs->variance + lent * usual) / (logs->freedom + lent);
	logs->freedom += lent;
	/* A function may be far steadier than its peers, as a timed one is among sampled ones. */
	alone.logs.variance = alone.full_variance;

	struct estimate with_peers =
		estimate_with(moderated, common, risk * (1 - OWN_PART_OF_RISK));
	struct estimate own = estimate_with(alone, common, risk * OWN_PART_OF_RISK);

	return own.high < with_peers.high ? own : with_peers;
}

static void test_times(const struct design *design, struct tested *ranked, uint32_t count,
		       struct estimate *estimates)
{
	g_autofree double *slowness = run_slowness(design, ranked, count);
	g_autofree double *factors = design_new_values(design);

	for (uint32_t run = 0; run < design_run_count(design); run++)
		factors[run] = exp(slowness[run]);

	struct contrast common = contrast_of_logs(design, slowness);

	/* What most functions did alike is the machine's doing, unless the sides clearly differ. */
	if (fabs(common.mean[SIDE_NEW] - common.mean[SIDE_OLD]) <=
	    student_limit(ESTIMATE_RISK, common.freedom) * sqrt(common.variance)) {
		common.mean[SIDE_OLD] = common.mean[SIDE_NEW] =
			(common.mean[SIDE_OLD] + common.mean[SIDE_NEW]) / 2;
		common.variance = 0;
	}
	for (uint32_t run = 0; run < design_run_count(design); run++)
		factors[run] /= exp(common.mean[design_side(design, run)]);
	for (uint32_t i = 0; i < count; i++)
		ranked[i].contrast = contrast_of_times(design, ranked[i].amounts, factors);
	for (uint32_t i = 0; i < count; i++)
		estimates[ranked[i].index] =
			test_time(&ranked[i], usual_variance(ranked, count, i), &common);
}

struct estimate *estimate_functions(const struct design *design, const GPtrArray *functions,
				    bool is_time)
{
	struct estimate *estimates = g_new0(struct estimate, functions->len);
	g_autoptr(GArray) array = rank(design, functions);
	struct tested *ranked = (struct tested *)array->data;

	if (is_time && design_shows_noise(design)) {
		test_times(design, ranked, array->len, estimates);
		return estimates;
	}
	for (uint32_t i = 0; i < array->len; i++) {
		struct estimate *estimate = &estimates[ranked[i].index];
		/* One time a side shows no noise, but nearly every time has some. */
		int64_t slack =
			is_time ? llround(LEAST_SINGLE_CHANGE * ranked[i].size / ranked[i].share)
				: 0;

		*estimate = estimate_from_amounts(design, ranked[i].amounts, is_time,
						  ESTIMATE_RISK * ranked[i].share);
		estimate->low -= slack;
		estimate->high += slack;
	}
	return estimates;
}
