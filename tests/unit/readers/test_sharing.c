/* How samples share time among counted calls. A sample stands for 1000 ticks. */
#include "tests/unit/support/path_sums.h"
#include "tests/unit/support/synthetic.h"
#include "tests/unit/support/unit.h"

static bool shares_as(const char *script, const char *expected)
{
	struct path_sums sums = path_sums_new();
	struct run *run = synthetic_play(script, &sums.consumer);
	bool is_right = path_sums_are(&sums, expected) && run->complete;

	path_sums_clear(&sums);
	run_free(run);
	return is_right;
}

static void a_pool_is_shared_by_the_samples_weights(void)
{
	CU_ASSERT(shares_as("main{ counting=0 @100 work=1 *f{ *g{ sample=2,3000 } } "
			    "@200 work=1 *f{ sample=1 } @300 sample=0 pause=0 @1000 work=1 } "
			    "main>f=2 f>g=1",
			    "main 1 200, main/f 2 200, main/f/g 1 600"));
}

static void a_piece_adds_its_measured_time(void)
{
	CU_ASSERT(shares_as("main{ counting=0 @100 work=1 *f{ sample=1 @90000 } } main>f=1",
			    "main 1 0, main/f 1 90000"));
}

static void spans_without_work_stay_with_their_samples(void)
{
	CU_ASSERT(shares_as("main{ counting=0 @500 sample=0 pause=0 @700 t{ } "
			    "@800 work=1 *f{ sample=1 } } main>f=1",
			    "main 1 700, main/f 1 100, main/t 1 0"));
}

static void the_wait_for_an_answer_is_the_calls_own(void)
{
	CU_ASSERT(shares_as("main{ counting=0 @100 sample=0 @90105 work=1 pause=5 "
			    "@90205 work=1 *f{ sample=1 } } main>f=2",
			    "main 1 90067, main/f 2 133"));
	/* A short wait is a part of the time that the sample stands for. */
	CU_ASSERT(shares_as("main{ counting=0 @800 work=1 *f{ sample=1 @1000 } "
			    "@2000 work=1 sample=0 } main>f=2",
			    "main 1 1000, main/f 2 1000"));
}

static void a_sample_in_a_pause_has_no_share(void)
{
	CU_ASSERT(shares_as("main{ counting=0 @50 pause=50 sample=0 pause=0 @150 work=1 "
			    "*f{ sample=1 } } main>f=1",
			    "main 1 0, main/f 1 100"));
}

static void a_split_part_belongs_to_its_call(void)
{
	CU_ASSERT(shares_as("main{ counting=0 @100 work=1 *f{ *+f{ sample=2 } } "
			    "@200 work=1 *+main{ sample=1 } } main>f=1",
			    "main 1 100, main/f 1 100"));
}

static void paths_without_samples_borrow_from_their_function(void)
{
	CU_ASSERT(shares_as("counting=0 a{ t{ @100 work=1 *f{ sample=1 } } } "
			    "b{ t{ @400 work=3 } } u{ @450 work=1 } t>f=2 u>f=1",
			    "a 1 0, a/t 1 0, a/t/f 1 100, b 1 0, b/t 1 0, b/t/f 1 300, u 1 50, "
			    "u/f 1 0"));
}

static void large_pools_go_by_their_own_samples_alone(void)
{
	CU_ASSERT(shares_as("counting=0 a{ t{ @80000 work=1 *f{ sample=1 } } } "
			    "b{ t{ @90000 work=1 *g{ sample=1 } } } t>f=100 t>g=100",
			    "a 1 0, a/t 1 0, a/t/f 100 80000, b 1 0, b/t 1 0, b/t/g 100 10000"));
}

static void counted_roots_get_time_from_outside_all_calls(void)
{
	CU_ASSERT(shares_as("counting=0 @100 work=1 *f{ sample=1 } @200 work=1 sample=0 >f=2",
			    "f 2 100"));
}

/* Each has a third of the raw time. The probes take 400 in main, 400 in f, and nothing in g. */
#define COSTLY                                                                                     \
	"main{ counting=2 @1000 work=400 *f{ sample=1 } @2000 work=0 *g{ sample=1 } "              \
	"@3000 work=0 sample=0 } main>f=400"

static void samples_lose_the_cost_of_their_functions_probes(void)
{
	struct synthetic *trace = synthetic_new();
	struct path_sums sums = path_sums_new();
	struct run *run = run_new();
	struct error error;

	CU_ASSERT(shares_as(COSTLY, "main 1 280, main/f 400 920, main/g 0 1000"));
	synthetic_stream(trace, COSTLY);
	run->raw = true;
	CU_ASSERT(!read_as_commands_do(run, (const char *[]){ trace->path, NULL }, NULL,
				       &sums.consumer, &error));
	CU_ASSERT(path_sums_are(&sums, "main 1 1000, main/f 400 1000, main/g 0 1000"));
	CU_ASSERT_EQUAL(run->probe_ns, 800);
	path_sums_clear(&sums);
	run_free(run);
	synthetic_free(trace);
}

static void timer_samples_correct_the_weights(void)
{
	CU_ASSERT(shares_as("main{ counting=0 timer=6000 @1000 work=1 *f{ sample=1 found=f } "
			    "@2000 work=1 *g{ sample=1 } } main>f=1 main>g=1",
			    "main 1 0, main/f 1 1600, main/g 1 400"));
}

/* The timer never finds g. Chance could explain a fifth of 100 samples, and probes nothing. */
static void time_in_the_kernel_stays(void)
{
	g_autoptr(GString) script = g_string_new("main{ counting=0 timer=1000");

	for (int i = 0; i < 100; i++)
		g_string_append_printf(
			script, " @%d work=1 *f{ sample=1 found=f } @%d work=1 *g{ sample=1 }",
			1800 * i + 900, 1800 * i + 1800);
	g_string_append(script, " } main>f=100 main>g=100");
	CU_ASSERT(shares_as(script->str, "main 1 0, main/f 100 100000, main/g 100 80000"));
}

static void margins_and_samples_go_with_the_time(void)
{
	struct path_sums sums = path_sums_new();
	struct run *run = synthetic_play(COSTLY, &sums.consumer);

	CU_ASSERT_EQUAL(run->functions[0]->margin_ns, 280 - 720);
	CU_ASSERT_EQUAL(run->functions[1]->margin_ns, 920 - 80 - 400 * 2); /* for each count */
	CU_ASSERT_EQUAL(run->functions[2]->margin_ns, 1000);
	CU_ASSERT_EQUAL(path_sums_at(&sums, "main").samples, 1);
	CU_ASSERT_EQUAL(path_sums_at(&sums, "main/f").samples, 1);
	path_sums_clear(&sums);
	run_free(run);
}

static void each_stretch_has_its_own_play(void)
{
	struct path_sums sums = path_sums_new();

	sums.between_cuts = true;
	sums.consumer.cuts_ns[0] = 1000;
	sums.consumer.cuts_ns[1] = 2000;
	run_free(synthetic_play("main{ counting=0 @500 work=50 *g{ sample=1 } main>g=50 "
				"@1500 work=100 *f{ sample=1 } @2500 work=100 main>f=200 }",
				&sums.consumer));
	CU_ASSERT(path_sums_are(&sums, "main 0 -1000, main/f 100 1000"));
	path_sums_clear(&sums);
}

enum {
	MANY = 300
};

static void the_play_grows_with_paths_plus_arcs(void)
{
	g_autoptr(GString) script = g_string_new("counting=0");
	struct path_sums sums = path_sums_new();

	for (int i = 0; i < MANY; i++)
		g_string_append_printf(script, " p%d{ t{ @%d work=9 } } t>f%d=100000", i, 10 * i,
				       i);
	run_free(synthetic_play(script->str, &sums.consumer));
	CU_ASSERT(sums.played_calls < 20 * MANY);
	path_sums_clear(&sums);
}

static int64_t leaf_calls, leaf_ns, all_self_ns;

static void add_up(struct consumer *self, struct thread *thread, struct call *call)
{
	(void)self;
	(void)thread;
	all_self_ns += call->self_ns;
	if (strcmp(call->function->name, "leaf") == 0) {
		leaf_ns += call->self_ns;
		leaf_calls += call_self(call, MEASURE_CALLS);
		CU_ASSERT(call->depth && strcmp(call_parent(call)->function->name, "late") == 0);
	}
	if (!call->depth)
		CU_ASSERT_STRING_EQUAL(call->function->name, "main");
}

static void functions_keep_their_counts_and_times_in_a_full_tree(void)
{
	g_autoptr(GString) script = g_string_new("main{ counting=0");

	for (int i = 0; i < 1 << 18; i++)
		g_string_append(script, " r{");
	g_string_append(script,
			" late{ @100 work=7 *r{ *late{ *leaf{ sample=3 } } } } late>leaf=7");

	struct run *run = synthetic_play(script->str,
					 &(struct consumer){ .leave = add_up, .takes_sums = true });

	CU_ASSERT(leaf_calls == 7 && leaf_ns == 100 && all_self_ns == 100);
	CU_ASSERT(run->complete && run->warning_count == 1 &&
		  strstr(run->warnings[0], "too many call paths"));
	run_free(run);
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(a_pool_is_shared_by_the_samples_weights),
	UNIT_TEST(a_piece_adds_its_measured_time),
	UNIT_TEST(spans_without_work_stay_with_their_samples),
	UNIT_TEST(the_wait_for_an_answer_is_the_calls_own),
	UNIT_TEST(a_sample_in_a_pause_has_no_share),
	UNIT_TEST(a_split_part_belongs_to_its_call),
	UNIT_TEST(paths_without_samples_borrow_from_their_function),
	UNIT_TEST(large_pools_go_by_their_own_samples_alone),
	UNIT_TEST(counted_roots_get_time_from_outside_all_calls),
	UNIT_TEST(samples_lose_the_cost_of_their_functions_probes),
	UNIT_TEST(timer_samples_correct_the_weights),
	UNIT_TEST(time_in_the_kernel_stays),
	UNIT_TEST(margins_and_samples_go_with_the_time),
	UNIT_TEST(each_stretch_has_its_own_play),
	UNIT_TEST(the_play_grows_with_paths_plus_arcs),
	UNIT_TEST(functions_keep_their_counts_and_times_in_a_full_tree),
	CU_TEST_INFO_NULL,
};
