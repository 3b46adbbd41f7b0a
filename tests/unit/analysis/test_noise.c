/* How often `diff` is wrong, on simulated runs of a program with hundreds of functions. */
#include <math.h>

#include "converters/analysis/runs/comparison.h"
#include "converters/analysis/runs/run_sums.h"
#include "converters/analysis/runs/student.h"
#include "tests/unit/support/unit.h"

enum {
	FUNCTIONS = 300,
	RUN_NS = 2000000000,
	SAMPLE_NS = 500000,
	TIME_SLICE_NS = 4000000,
	LIMIT_PERCENT = 5,
};

struct trial {
	uint32_t runs[SIDE_COUNT];
	bool in_turn;
	uint32_t target; /* a function */
	double growth;   /* of the target */
	double growth_of_all;
	double slowdown; /* of the first new run, by the machine */
};

#define IN_TURN .runs = { 5, 5 }, .in_turn = true

/* In how many comparisons each thing happened. */
struct tally {
	int target_found;
	int target_in_interval;
	int other_found;
	int most_of_time_found;
	int whole_found;
	int gate_failed;
};

static double normal(GRand *random)
{
	return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * M_PI * g_rand_double(random));
}

static int poisson(GRand *random, double mean)
{
	int count = 0;

	if (mean > 30)
		return (int)fmax(0, round(mean + sqrt(mean) * normal(random)));
	while ((mean += log(1 - g_rand_double(random))) > 0)
		count++;
	return count;
}

/* The first functions have 29%, 12%, 7% and 5% of the time, and the last a ten-thousandth. */
static double share_of(uint32_t function)
{
	return 0.29 * pow(function + 1, -1.3);
}

/* One run in ten is disturbed: it is up to three times as slow, in time slices that others take. */
static void simulate_run(GRand *random, const struct trial *trial, const struct sum_table *table,
			 uint32_t trace, double speed)
{
	bool is_new = trace >= trial->runs[SIDE_OLD];
	double lost = g_rand_int_range(random, 0, 10) ? 0.005 : 2 * pow(g_rand_double(random), 2);
	struct sums *total = sums_of(table, trace, FUNCTIONS);

	speed *= exp(0.02 * normal(random)) * (1 + is_new * trial->growth_of_all);
	speed *= 1 + (trace == trial->runs[SIDE_OLD]) * trial->slowdown;
	for (uint32_t i = 0; i < FUNCTIONS; i++) {
		struct sums *sums = sums_of(table, trace, i);
		double jitter = i % 7 == 6 ? 0.1 : 0.02; /* some depend on where their data lies */
		double ns = RUN_NS * share_of(i) * speed * exp(jitter * normal(random)) *
			    (1 + (is_new && i == trial->target) * trial->growth);
		double lost_ns = (double)TIME_SLICE_NS * poisson(random, ns * lost / TIME_SLICE_NS);

		/* Only some runs call the last ten. */
		if (trial->in_turn && i >= FUNCTIONS - 10 && g_rand_int_range(random, 0, 5))
			continue;
		*sums = (struct sums){ .ran = true, .self[MEASURE_CALLS] = 1000 };
		if (i % 3 != 1) {
			sums->samples = poisson(random, ns / SAMPLE_NS);
			sums->counted_calls = sums->self[MEASURE_CALLS];
			sums->shared_ns = sums->samples * SAMPLE_NS;
			ns = (double)sums->shared_ns;
			/* The samples divide the time of a timed caller. */
			total->shared_ns -= sums->shared_ns;
		}
		sums->self[MEASURE_TIME] = llround(ns + lost_ns);
	}
}

static struct run *simulate(GRand *random, const struct trial *trial, const struct sum_table *table)
{
	struct run *run = run_new();
	double drift[16] = { 0 }; /* the logarithm of the machine's speed, as time goes by */

	for (size_t i = 1; i < G_N_ELEMENTS(drift); i++)
		drift[i] = trial->in_turn ? drift[i - 1] + 0.15 * normal(random)
					  : 0.05 * normal(random);
	for (uint32_t i = 0; i < table->trace_count; i++) {
		struct trace *trace = run_add_trace(run, "simulated");
		bool is_new = i >= trial->runs[SIDE_OLD];
		/* The new runs are given last to first. */
		uint32_t turn = is_new ? table->trace_count - 1 - i : i;

		trace_time(trace, (trial->in_turn ? 2 * turn + is_new : i) * (int64_t)RUN_NS);
		run_add_measures(run, trace, 1U << MEASURE_TIME | 1U << MEASURE_CALLS);
		simulate_run(random, trial, table, i, exp(drift[trial->in_turn ? turn : i]));
	}
	for (uint32_t i = 0; i < FUNCTIONS; i++) {
		g_autofree char *name = g_strdup_printf("f%u", i);

		run_function(run, &(struct function){ .source_name = name, .file = "f.c" });
	}
	run_finish(run);
	return run;
}

static void add_outcome(struct tally *tally, const struct trial *trial,
			const struct comparison *comparison)
{
	bool other_found = false;
	double share_found = 0;

	for (uint32_t i = 0; i < comparison->changes->len; i++) {
		const struct change *change = &g_array_index(comparison->changes, struct change, i);
		double truth = trial->growth * (double)change->self.typical[SIDE_OLD];

		if (trial->growth != 0 && change->function->index == trial->target) {
			tally->target_found +=
				change_is_real(change) && (double)change_amount(change) * truth > 0;
			tally->target_in_interval += (double)change->self.low <= truth &&
						     truth <= (double)change->self.high;
		} else if (change_is_real(change)) {
			other_found = true;
			if ((double)change_amount(change) * trial->growth_of_all > 0)
				share_found += share_of(change->function->index);
		}
	}
	tally->other_found += other_found;
	tally->most_of_time_found += share_found > 0.4;
	tally->whole_found += change_is_real(&comparison->whole);
	tally->gate_failed += comparison->failed;
}

static struct tally tally_of(int comparisons, struct trial trial)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(20);
	g_autoptr(GArray) gates = g_array_new(FALSE, FALSE, sizeof(struct gate));
	struct tally tally = { 0 };

	g_array_append_val(
		gates, ((struct gate){ .measure = MEASURE_TIME, .limit_percent = LIMIT_PERCENT }));
	for (int i = 0; i < comparisons; i++) {
		struct comparison *comparison = comparison_new(
			trial.runs[SIDE_OLD], trial.runs[SIDE_NEW], MEASURE_TIME, gates, 9);
		struct run *run = simulate(random, &trial, comparison->sums);
		struct error error;

		CU_ASSERT_EQUAL(comparison_finish(comparison, run, &error), 0);
		CU_ASSERT_EQUAL(comparison->design.pairs != NULL, trial.in_turn);
		add_outcome(&tally, &trial, comparison);
		comparison_free(comparison);
		run_free(run);
	}
	printf("\n    of %d: target %d, in its interval %d, others %d, most %d, whole %d, gate %d ",
	       comparisons, tally.target_found, tally.target_in_interval, tally.other_found,
	       tally.most_of_time_found, tally.whole_found, tally.gate_failed);
	return tally;
}

static void identical_builds_rarely_differ(void)
{
	struct tally tally = tally_of(100, (struct trial){ IN_TURN });

	CU_ASSERT(tally.other_found <= 10);
	CU_ASSERT(tally.whole_found <= 10);
	CU_ASSERT(tally.gate_failed <= 1);
}

static void a_change_of_15_percent_is_found(void)
{
	/* The first is sampled, and the second timed. */
	for (uint32_t target = 0; target < 2; target++) {
		struct tally tally =
			tally_of(20, (struct trial){ IN_TURN, .target = target, .growth = 0.15 });

		CU_ASSERT(tally.target_found >= 18);
		CU_ASSERT(tally.target_in_interval >= 18);
		CU_ASSERT(tally.other_found <= 3);
	}
}

static void a_slow_machine_changes_no_function(void)
{
	struct tally tally = tally_of(40, (struct trial){ IN_TURN, .slowdown = 2 });

	CU_ASSERT(tally.other_found <= 4);
	CU_ASSERT(tally.gate_failed <= 1);
}

static void a_change_of_every_function_is_not_taken_for_the_machine(void)
{
	struct tally gain = tally_of(40, (struct trial){ IN_TURN, .growth_of_all = -0.21 });
	struct tally doubling = tally_of(40, (struct trial){ IN_TURN, .growth_of_all = 1 });

	CU_ASSERT(gain.whole_found >= 32);
	CU_ASSERT(gain.most_of_time_found >= 24);
	CU_ASSERT_EQUAL(gain.gate_failed, 0);
	CU_ASSERT(doubling.gate_failed >= 38);
}

static void runs_without_pairs_are_tested_as_groups(void)
{
	static const uint32_t sides[][SIDE_COUNT] = { { 5, 5 }, { 8, 3 }, { 1, 6 }, { 2, 2 } };

	for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
		struct trial trial = { .runs = { sides[i][SIDE_OLD], sides[i][SIDE_NEW] } };
		/* Nothing can show that a side's only run was disturbed. */
		bool is_single = trial.runs[SIDE_OLD] == 1;

		CU_ASSERT(tally_of(40, trial).other_found <= (is_single ? 8 : 4));
		trial.growth = 1;
		CU_ASSERT(tally_of(10, trial).target_found >= (is_single ? 7 : 9));
	}
}

static void limits_of_t_are_those_of_the_tables(void)
{
	CU_ASSERT_DOUBLE_EQUAL(student_limit(0.05, 1), 12.706, 0.001);
	CU_ASSERT_DOUBLE_EQUAL(student_limit(0.05, 4), 2.776, 0.001);
	CU_ASSERT_DOUBLE_EQUAL(student_limit(0.01, 9.7), 3.250, 0.001);
	CU_ASSERT_DOUBLE_EQUAL(student_limit(0.001, 30), 3.646, 0.001);
	CU_ASSERT_DOUBLE_EQUAL(student_limit(0.05, INFINITY), 1.960, 0.02);
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(identical_builds_rarely_differ),
	UNIT_TEST(a_change_of_15_percent_is_found),
	UNIT_TEST(a_slow_machine_changes_no_function),
	UNIT_TEST(a_change_of_every_function_is_not_taken_for_the_machine),
	UNIT_TEST(runs_without_pairs_are_tested_as_groups),
	UNIT_TEST(limits_of_t_are_those_of_the_tables),
	CU_TEST_INFO_NULL,
};
