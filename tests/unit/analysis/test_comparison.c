#include "converters/readers/traces.h"
#include "converters/writers/diff/diff.h"
#include "converters/writers/flame/flame_colour.h"
#include "tests/unit/support/unit.h"
#include "tests/unit/support/written.h"

struct outcome {
	char *text; /* or the error */
	bool failed;
};

enum format {
	TEXT,
	MARKDOWN,
	JSON,
	SVG
};

static void write_as(enum format format, const struct comparison *comparison, const struct run *run)
{
	if (format == JSON)
		diff_write_json(written_open(), comparison, run);
	else if (format == SVG)
		diff_write_flame(written_open(), comparison, run);
	else
		diff_write_table(written_open(), comparison, run,
				 &(struct diff_style){ .markdown = format == MARKDOWN });
}

/*
 * Takes the traces, of which the first half are old. A gate without a limit only names the measure.
 */
static struct outcome compare(struct synthetic **traces, uint32_t count, struct gate gate,
			      enum format format)
{
	g_autoptr(GArray) gates = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(gate)),
						      &gate, gate.limit_percent >= 0);
	struct comparison *comparison =
		comparison_new(count / 2, count / 2, gate.measure, gates, 99);
	g_autofree const char **paths = g_new0(const char *, count + 1);
	struct run *run = run_new();
	struct error error;

	for (uint32_t i = 0; i < count; i++)
		paths[i] = traces[i]->path;
	CU_ASSERT_EQUAL(traces_read(run, paths, NULL, &comparison->fanout.consumer, &error), 0);
	if (comparison_finish(comparison, run, &error) == 0)
		write_as(format, comparison, run);
	else
		fputs(error.message, written_open());

	struct outcome outcome = { written_close(), comparison->failed };

	comparison_free(comparison);
	run_free(run);
	for (uint32_t i = 0; i < count; i++)
		synthetic_free(traces[i]);
	return outcome;
}

static void expect(struct outcome outcome, bool failed, const char *text)
{
	CU_ASSERT_EQUAL(outcome.failed, failed);
	if (!strstr(outcome.text, text)) {
		fputs(outcome.text, stderr);
		CU_FAIL("the text is missing");
	}
	free(outcome.text);
}

static const struct gate time_gate = { .measure = MEASURE_TIME, .limit_percent = 5 };

static const struct gate no_gate = { .measure = MEASURE_TIME, .limit_percent = -1 };

static struct synthetic *build(const char *file, uint32_t line, const char *script)
{
	struct synthetic *trace = synthetic_new();

	synthetic_declare(trace, "mix",
			  &(struct function){ .file = file, .line = line, .source_hash = line });
	synthetic_stream(trace, script);
	return trace;
}

static void functions_match_though_lines_and_folders_moved(void)
{
	struct synthetic *traces[] = {
		build("/a/mix.c", 3, "query{ mix{ @500 } } render{ mix{ @600 } } old{ @630 }"),
		build("/b/mix.c", 9,
		      "query{ mix{ @510 } } render{ mix{ @700 } mix{ @800 } } fresh{ @840 }"),
	};

	expect(compare(traces, 2, time_gate, TEXT), true,
	       " change       %     old     new  old calls  new calls  function\n"
	       "+200 ns  +33.3%  600 ns  800 ns          2          3  mix  most under render\n"
	       " +40 ns     new    0 ns   40 ns          0          1  fresh\n"
	       " -30 ns    gone   30 ns    0 ns          1          0  old\n");
}

static void overlapping_runs_are_noise(void)
{
	static const int durations[] = { 100, 130, 110, 120, 140, 105, 150, 135, 125, 145 };
	struct synthetic *traces[G_N_ELEMENTS(durations)];

	for (size_t i = 0; i < G_N_ELEMENTS(durations); i++) {
		g_autofree char *script = g_strdup_printf("f{ @%d }", durations[i]);

		traces[i] = annotated_trace(script);
	}
	expect(compare(traces, G_N_ELEMENTS(traces), time_gate, TEXT), false,
	       "No function changed.");
}

/* A trace that began so many seconds after the others. */
static struct synthetic *trace_at(int seconds, const char *script)
{
	struct synthetic *trace = synthetic_new();

	trace->process.clock.epoch_ns = trace->status.clock.epoch_ns += seconds * 1000000000LL;
	synthetic_stream(trace, script);
	return trace;
}

/* Five old runs and five new ones, of one function. */
static struct outcome compare_ten(const int durations[10], const int starts[10], struct gate gate,
				  enum format format)
{
	struct synthetic *traces[10];

	for (int i = 0; i < 10; i++) {
		g_autofree char *script = g_strdup_printf("f{ @%d }", durations[i]);

		traces[i] = trace_at(starts[i], script);
	}
	return compare(traces, 10, gate, format);
}

static const int in_turn[] = { 0, 2, 4, 6, 8, 1, 3, 5, 7, 9 };

static void start_times_tell_the_pairs(void)
{
	/* The machine drifts, and the new runs are given in another order than the old ones. */
	static const int durations[] = { 1000, 1500, 2000, 1200, 1800, 1420, 790, 1190, 1570, 950 };
	static const int either_first[] = { 0, 3, 4, 7, 8, 9, 1, 2, 5, 6 };
	static const int side_by_side[] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9 };

	expect(compare_ten(durations, either_first, no_gate, TEXT), false,
	       "Faster: time went from 1.45 us to 1.15 us (-21.0%, interval -21.5% to -20.5%).\n"
	       "Compared as 5 pairs of runs, taken in turn");
	expect(compare_ten(durations, either_first, no_gate, JSON), false,
	       "\"paired\":true,\"old\":1454,\"new\":1149,\"change\":-305,\"verdict\":\"changed\","
	       "\"interval\":[-312,-298]");
	expect(compare_ten(durations, side_by_side, no_gate, TEXT), false, "No clear change");
	expect(compare_ten(durations, side_by_side, no_gate, TEXT), false,
	       "Compared as two groups, of 5 old and 5 new runs");
}

static void a_side_that_wins_every_pair_is_never_called_noise(void)
{
	static const int durations[] = { 1000, 1100, 1900, 1000, 2200, 990, 1080, 1000, 970, 1150 };

	expect(compare_ten(durations, in_turn, no_gate, TEXT), false,
	       "Probably faster, as in all 5 pairs");
}

static void a_gate_fails_when_the_whole_interval_is_above_it(void)
{
	static const int steady[] = { 1000, 3000, 1010, 990, 1000, 1200, 1210, 1215, 1185, 1205 };
	static const int unsteady[] = {
		1000, 1000, 1000, 1000, 1000, 1020, 1200, 1040, 1150, 1100
	};

	expect(compare_ten(steady, in_turn, time_gate, TEXT), true, "FAILED: time");
	expect(compare_ten(unsteady, in_turn, time_gate, TEXT), false, "the runs vary too much");
}

static struct outcome compare_calls(int old_calls, int new_calls, double limit_percent)
{
	g_autofree char *old = g_strdup_printf("f{ counting=0 } f>g=%d", old_calls - 1);
	g_autofree char *new = g_strdup_printf("f{ counting=0 } f>g=%d", new_calls - 1);

	return compare((struct synthetic *[]){ annotated_trace(old), annotated_trace(new) }, 2,
		       (struct gate){ .measure = MEASURE_CALLS, .limit_percent = limit_percent },
		       TEXT);
}

static void exact_counts_meet_the_limit_exactly(void)
{
	expect(compare_calls(100, 105, 5), false, "from 100 to 105 (+5.0%);");
	expect(compare_calls(100, 106, 5), true, "from 100 to 106 (+6.0%);");
	expect(compare_calls(100, 100, 0), false, "No function changed.");
	expect(compare_calls(2000000000, 2000000001, 0), true, "(+<0.1%)");
}

/* `grows` doubles, `wavers` differs by chance, and `left` and the path main;left;kept are gone. */
static struct outcome compare_reshaped(enum format format)
{
	static const int wavers[] = { 500, 900, 600, 800, 700, 950, 550, 850, 650, 750 };
	struct synthetic *traces[10];

	for (int i = 0; i < 10; i++) {
		g_autofree char *script = g_strdup_printf(
			i < 5 ? "main{ grows{ @1000 } left{ @1400 kept{ @1700 } } wavers{ @%d } }"
			      : "main{ grows{ @2000 } kept{ @2300 } wavers{ @%d } }",
			(i < 5 ? 1700 : 2300) + wavers[i]);

		traces[i] = trace_at(in_turn[i], script);
	}
	return compare(traces, 10, no_gate, format);
}

static void expect_frame(const char *svg, const char *start, struct colour colour)
{
	const char *frame = strstr(svg, start);

	CU_ASSERT(frame &&
		  g_str_has_prefix(strstr(frame, "fill=") + strlen("fill=\""), colour.text));
}

static void the_flame_graph_agrees_with_the_table(void)
{
	g_autofree char *svg = compare_reshaped(SVG).text;

	expect(compare_reshaped(TEXT), false,
	       "function\n"
	       "+1.00 us  +100%  1.00 us  2.00 us          1          1  grows  most under main\n"
	       " -400 ns   gone   400 ns     0 ns          1          0  left  most under main\n\n"
	       "Functions that differ only within noise: 1.");
	expect_frame(svg, "frame\"><title>grows (2.00 us, was 1.00 us)", flame_change_colour(1, 1));
	expect_frame(svg, "frame gone\"><title>left (gone, was 700 ns)",
		     flame_change_colour(-400, 1000));
	expect_frame(svg, "frame gone\"><title>kept (gone, was 300 ns)", flame_change_colour(0, 1));
	expect_frame(svg,
		     "frame\"><title>wavers (737 ns, was 686 ns)\n"
		     "within noise, the function went from 686 ns to 737 ns",
		     flame_change_colour(0, 1));
}

static void a_gate_refuses_what_it_cannot_judge(void)
{
	struct synthetic *cut[] = { annotated_trace("f{ @9 }"), synthetic_new() };
	struct synthetic *unmeasured[] = { annotated_trace("f{ }"), annotated_trace("f{ }") };

	cut[1]->status.losses = LOSS_MAX_SIZE;
	synthetic_stream(cut[1], "f{ @5 }");
	expect(compare(cut, 2, time_gate, TEXT), false, "cannot pass an incomplete trace");
	expect(compare(unmeasured, 2, (struct gate){ .measure = MEASURE_LEAKED }, TEXT), false,
	       "--memory");
}

static void markdown_keeps_hostile_names_in_their_cell(void)
{
	struct synthetic *traces[] = { annotated_trace("evil{ @9 }"),
				       annotated_trace("evil{ @5 }") };

	expect(compare(traces, 2, time_gate, MARKDOWN), false, ";\\n\\t\\r\\</script\\>\\<img src");
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(functions_match_though_lines_and_folders_moved),
	UNIT_TEST(overlapping_runs_are_noise),
	UNIT_TEST(start_times_tell_the_pairs),
	UNIT_TEST(a_side_that_wins_every_pair_is_never_called_noise),
	UNIT_TEST(a_gate_fails_when_the_whole_interval_is_above_it),
	UNIT_TEST(exact_counts_meet_the_limit_exactly),
	UNIT_TEST(the_flame_graph_agrees_with_the_table),
	UNIT_TEST(a_gate_refuses_what_it_cannot_judge),
	UNIT_TEST(markdown_keeps_hostile_names_in_their_cell),
	CU_TEST_INFO_NULL,
};
