/*
 * What the outputs make of counted calls. A sample stands for 1000 ticks unless it says otherwise.
 */
#include "converters/analysis/match.h"
#include "tests/unit/support/commands.h"
#include "tests/unit/support/unit.h"
#include "tests/unit/support/written.h"

/* `t` is timed under `a` and `b`, and calls the counted `f`. Only `a` calls the counted `g`. */
#define TWO_PATHS                                                                                  \
	"main{ counting=0 a{ t{ @1000 work=1 *f{ sample=1 } } @3000 work=1 *g{ sample=1 } } "      \
	"b{ t{ @6000 work=3 *f{ sample=1 } } } } t>f=40 a>g=7"

static char *output_of(command *write, enum report_format format, const struct filter *filter,
		       const char *script)
{
	struct synthetic *trace = annotated_trace(script);
	char *text =
		command_output(write, (struct way){ { trace->path }, filter, .format = format });

	synthetic_free(trace);
	return text;
}

static char *report_with(struct filter filter, const char *inside, const char *not_inside,
			 const char *script)
{
	if (inside)
		globs_add(&filter.inside, inside);
	if (not_inside)
		globs_add(&filter.not_inside, not_inside);

	char *text = output_of(command_report, REPORT_JSON, &filter, script);

	filter_clear(&filter);
	return text;
}

static void only_rows_of_timed_calls_have_durations(void)
{
	ASSERT_HAS(output_of(command_report, REPORT_JSON, NULL,
			     "main{ f{ @10 } counting=0 @1010 work=4 *f{ sample=1 } } main>f=4"),
		   "'times':'mixed'",
		   "'calls':5,'timed_calls':1,'self_ns':1010,'total_ns':1010,'uncertain':true",
		   "'total_ns':1010,'uncertain':true,'few_samples':true}",
		   "'calls':1,'timed_calls':1,'self_ns':0,'total_ns':1010", "'max_ns':1010",
		   "!'max_ns':10}", "!calls_estimated");
}

static void a_count_is_an_estimate_only_if_the_filter_divides_its_callers(void)
{
	ASSERT_HAS(report_with((struct filter){ 0 }, "a", NULL, TWO_PATHS),
		   "'calls_estimated':true,'timed_calls':0,'self_ns':1000,",
		   "'calls':7,'timed_calls':0,'self_ns':2000,", "!'name':'b'");
	ASSERT_HAS(report_with((struct filter){ 0 }, NULL, "b", TWO_PATHS),
		   "'calls_estimated':true,'timed_calls':0,'self_ns':1000,",
		   "'calls':1,'timed_calls':1,'self_ns':3000,'total_ns':6000");
	ASSERT_HAS(report_with((struct filter){ 0 }, "t", NULL, TWO_PATHS),
		   "'calls':40,'timed_calls':0,'self_ns':4000,", "!calls_estimated");
	ASSERT_HAS(report_with((struct filter){ 0 }, "f", NULL, TWO_PATHS),
		   "'calls':40,'timed_calls':0,'self_ns':4000,", "!calls_estimated");
	ASSERT_HAS(report_with((struct filter){ .depth = 3 }, NULL, NULL, TWO_PATHS),
		   "'calls':2,'timed_calls':2,'self_ns':4000,", "!calls_estimated", "!'name':'f'");
}

/* No sample and no count shows `g` under `a`, but `f` ran there, and may have called it. */
static void a_path_without_evidence_still_makes_an_estimate(void)
{
	ASSERT_HAS(
		report_with((struct filter){ 0 }, NULL, "a",
			    "counting=0 a{ @10 work=1 } b{ @90010 work=9000 *f{ *g{ sample=2 } } } "
			    "a>f=1 b>f=9000 f>g=2"),
		"'calls':9000,'timed_calls':0", "'calls':2,'calls_estimated':true");
}

static void a_range_makes_estimates_if_it_divides_the_counted_calls(void)
{
	const char *script = "main{ f{ @50 } @1000 t{ } counting=0 @2000 work=5 *f{ sample=1 } "
			     "@3000 work=5 *f{ sample=1 } } main>f=10";
	struct filter range = { .has_range = true, .range_end_ns = 500 };

	ASSERT_HAS(report_with(range, NULL, NULL, script), "'max_ns':50}", "!calls_estimated");
	range.range_end_ns = 2500;
	ASSERT_HAS(report_with(range, NULL, NULL, script),
		   "'calls_estimated':true,'timed_calls':1");
	range.range_end_ns = 9000;
	ASSERT_HAS(report_with(range, NULL, NULL, script), "'calls':11,", "!calls_estimated");
}

#define SLOW_ONCE                                                                                  \
	"main{ counting=0 @100 work=1 *f{ *g{ sample=2 } } @200 work=1 *f{ t{ @300 } } "           \
	"@400 work=1 *g{ sample=1 @50400 } } main>f=9 main>g=9 f>g=9"

static void a_minimum_duration_keeps_long_pieces_as_calls(void)
{
	ASSERT_HAS(report_with((struct filter){ .min_duration_ns = 1000 }, NULL, NULL, SLOW_ONCE),
		   "'calls':1,'calls_estimated':true,'timed_calls':0,'self_ns':50000,",
		   "!'name':'f'", "--every-call");
}

static void single_calls_leave_out_the_pieces_that_say_nothing(void)
{
	ASSERT_HAS(written_text(annotated_trace(SLOW_ONCE), replay_new(written_open(), false)),
		   "   main\n  >100 ns     f  [counted]\n   100 ns       t\n"
		   " >50.0 us     g  [counted]\n# 27 of 29 calls were only counted");
	ASSERT_HAS(written_text(annotated_trace(SLOW_ONCE), timeline_new(written_open(), 0)),
		   "'dur':50.000,'name':'g'", "'line':1,'counted':true}", "!'ts':0.10", "!resumed",
		   "'times':'mixed','counted_calls':27");

	g_autoptr(json_t) dump = written_json(annotated_trace(SLOW_ONCE), forp_new(written_open()));
	const json_t *stack = json_object_get(dump, "stack");

	CU_ASSERT_EQUAL(json_array_size(stack), 5);
	CU_ASSERT(json_matches(json_array_get(stack, 3),
			       "{'function':'t','usec':0.1,'pusec':0.0,'level':3,'parent':2}"));
	CU_ASSERT(json_matches(json_object_get(json_array_get(stack, 4), "parent"), "1"));
}

static void shards_change_nothing(void)
{
	command *const commands[] = { command_report, command_page, command_slowest,
				      command_flame };
	struct synthetic *trace = annotated_trace("main{ query{ @10 } }");
	struct filter filter = { 0 };

	synthetic_stream(trace, "thread=7 " TWO_PATHS);
	synthetic_stream(trace,
			 "thread=8 counting=0 query{ @900 work=1 *g{ sample=1 } } query>g=3");
	globs_add(&filter.not_inside, "b");
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		struct way way = { { trace->path }, .filter = &filter };
		g_autofree char *whole = command_output(commands[i], way);

		way.in_shards = true;

		g_autofree char *merged = command_output(commands[i], way);

		CU_ASSERT_STRING_EQUAL(merged, whole);
	}
	filter_clear(&filter);
	synthetic_free(trace);
}

#define USUAL_QUERIES "counting=0 query{ @10 work=1 } query{ @20 work=1 } query{ @30 work=1 } "

static void samples_name_the_counted_callees_of_a_slow_call(void)
{
	ASSERT_HAS(
		output_of(command_slowest, REPORT_JSON, NULL,
			  USUAL_QUERIES "query{ @1030 work=9 *f{ *g{ sample=2,2000 } } "
					"@2030 work=9 *f{ sample=1,2000 } "
					"@3030 work=9 *f{ *g{ sample=2,2000 } } } "
					"query>f=20 f>g=10"),
		"'findings':[{'function':'f','short_name':'f','level':0,'reason':'counted_calls',"
		"'extra_ns':3000,'samples':3,'uncertain':true},{'function':'g','short_name':'g','"
		"level':1,"
		"'reason':'counted_calls','extra_ns':2000,'samples':2,'uncertain':true}");
}

static void a_long_stretch_of_own_code_is_not_shared_out(void)
{
	ASSERT_HAS(output_of(command_slowest, REPORT_TEXT, NULL,
			     USUAL_QUERIES
			     "query{ @1030 work=9 *f{ sample=1 } @2030 work=9 *f{ sample=1 } "
			     "@3030 sample=0 @90000000 pause=0 } query>f=20"),
		   "+90.0 ms in query itself\n", "! in f");
}

static void a_call_with_few_samples_blames_nobody(void)
{
	ASSERT_HAS(output_of(command_slowest, REPORT_TEXT, NULL,
			     USUAL_QUERIES "query{ @530 work=9 *f{ sample=1 } } query>f=20"),
		   "+~490 ns in query itself, or in its counted callees\n", "! in f");
}

static void slow_counted_calls_are_ranked_without_percentiles(void)
{
	ASSERT_HAS(output_of(command_slowest, REPORT_TEXT, NULL,
			     "main{ counting=0 @100 work=1 *query{ sample=1 } "
			     "@200 work=1 *query{ t{ @70200 } } } main>query=9"),
		   "query: 9 calls, of which 0 timed", "1. at least 70.0 us  query [counted]",
		   " 70.0 us in t (calls: 1)", "--time", "!median", "!2. ");
}

/* main shares a millisecond for each sample out to `f` and `g`. */
static struct synthetic *sampled_trace(int f_samples, int g_samples)
{
	g_autoptr(GString) script = g_string_new("main{ counting=0 ");

	for (int i = 0; i < f_samples + g_samples; i++)
		g_string_append_printf(script, "@%d000000 work=1 *%s{ sample=1,1000000 } ", i + 1,
				       i < f_samples ? "f" : "g");
	g_string_append(script, "} main>f=500 main>g=500");
	return annotated_trace(script->str);
}

static char *diff_of(struct synthetic *old, struct synthetic *new)
{
	char *text = command_output(
		command_diff, (struct way){ { old->path, new->path }, .format = REPORT_JSON });

	synthetic_free(old);
	synthetic_free(new);
	return text;
}

static void diff_takes_what_sampling_explains_as_noise(void)
{
	ASSERT_HAS(diff_of(sampled_trace(100, 100), sampled_trace(115, 85)),
		   "'change':15000000,'verdict':'noise'", "!'changed'");
	ASSERT_HAS(diff_of(sampled_trace(100, 100), sampled_trace(200, 100)),
		   "'short_name':'f','file':'f.c','line':1,'old':100000000,'new':200000000,"
		   "'change':100000000,'verdict':'changed','old_calls'");
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(only_rows_of_timed_calls_have_durations),
	UNIT_TEST(a_count_is_an_estimate_only_if_the_filter_divides_its_callers),
	UNIT_TEST(a_path_without_evidence_still_makes_an_estimate),
	UNIT_TEST(a_range_makes_estimates_if_it_divides_the_counted_calls),
	UNIT_TEST(a_minimum_duration_keeps_long_pieces_as_calls),
	UNIT_TEST(single_calls_leave_out_the_pieces_that_say_nothing),
	UNIT_TEST(shards_change_nothing),
	UNIT_TEST(samples_name_the_counted_callees_of_a_slow_call),
	UNIT_TEST(a_long_stretch_of_own_code_is_not_shared_out),
	UNIT_TEST(a_call_with_few_samples_blames_nobody),
	UNIT_TEST(slow_counted_calls_are_ranked_without_percentiles),
	UNIT_TEST(diff_takes_what_sampling_explains_as_noise),
	CU_TEST_INFO_NULL,
};
