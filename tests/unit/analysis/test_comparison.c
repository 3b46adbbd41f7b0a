#include "converters/readers/traces.h"
#include "converters/writers/diff/diff.h"
#include "tests/unit/support/unit.h"
#include "tests/unit/support/written.h"

struct outcome {
	char *text; /* or the error */
	bool failed;
};

/* Takes the traces, of which the first half are old. */
static struct outcome compare(struct synthetic **traces, uint32_t count, struct gate gate,
			      bool markdown)
{
	g_autoptr(GArray) gates =
		g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(gate)), &gate, 1);
	struct comparison *comparison =
		comparison_new(count / 2, count / 2, gate.measure, gates, 99);
	g_autofree const char **paths = g_new0(const char *, count + 1);
	struct run *run = run_new();
	struct error error;

	for (uint32_t i = 0; i < count; i++)
		paths[i] = traces[i]->path;
	CU_ASSERT_EQUAL(traces_read(run, paths, NULL, &comparison->fanout.consumer, &error), 0);
	if (comparison_finish(comparison, run, &error) == 0)
		diff_write_table(written_open(), comparison, run,
				 &(struct diff_style){ .markdown = markdown });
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

	expect(compare(traces, 2, time_gate, false), true,
	       "      change        %         old         new   old calls   new calls  function\n"
	       "     +200 ns   +33.3%      600 ns      800 ns           2           3  mix  most "
	       "under render\n"
	       "      +40 ns      new        0 ns       40 ns           0           1  fresh\n"
	       "      -30 ns     gone       30 ns        0 ns           1           0  old\n");
}

static void overlapping_runs_are_noise(void)
{
	static const int durations[] = { 100, 130, 110, 120, 140, 105, 150, 135, 125, 145 };
	struct synthetic *traces[G_N_ELEMENTS(durations)];

	for (size_t i = 0; i < G_N_ELEMENTS(durations); i++) {
		g_autofree char *script = g_strdup_printf("f{ @%d }", durations[i]);

		traces[i] = annotated_trace(script);
	}
	expect(compare(traces, G_N_ELEMENTS(traces), time_gate, false), false,
	       "No function changed.");
}

static void a_gate_refuses_what_it_cannot_judge(void)
{
	struct synthetic *cut[] = { annotated_trace("f{ @9 }"), synthetic_new() };
	struct synthetic *unmeasured[] = { annotated_trace("f{ }"), annotated_trace("f{ }") };

	cut[1]->status.losses = LOSS_MAX_SIZE;
	synthetic_stream(cut[1], "f{ @5 }");
	expect(compare(cut, 2, time_gate, false), false, "cannot pass an incomplete trace");
	expect(compare(unmeasured, 2, (struct gate){ .measure = MEASURE_LEAKED }, false), false,
	       "--memory");
}

static void markdown_keeps_hostile_names_in_their_cell(void)
{
	struct synthetic *traces[] = { annotated_trace("evil{ @9 }"),
				       annotated_trace("evil{ @5 }") };

	expect(compare(traces, 2, time_gate, true), false, ";\\n\\t\\r\\</script\\>\\<img src");
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(functions_match_though_lines_and_folders_moved),
	UNIT_TEST(overlapping_runs_are_noise),
	UNIT_TEST(a_gate_refuses_what_it_cannot_judge),
	UNIT_TEST(markdown_keeps_hostile_names_in_their_cell),
	CU_TEST_INFO_NULL,
};
