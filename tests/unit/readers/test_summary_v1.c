#include "common/format/observer_format.h"
#include "common/format/summary_format.h"
#include "tests/unit/support/synthetic.h"
#include "tests/unit/support/transcript.h"
#include "tests/unit/support/unit.h"

enum {
	MAIN,
	WALK,
	LEAF
};

/* A call costs its callee 1 ns, and its caller 2 ns. */
static struct synthetic *summary_of(const struct summary_path_v1 *paths, uint32_t count)
{
	struct synthetic *trace = synthetic_new();
	struct summary_path_v1 header = { .header = { SUMMARY_MAGIC, count + 1, .samples = 1000 },
					  .leaked_bytes = 5 };
	struct sampler_state sampler = { .begun = 1, .finished = 1 };
	g_autoptr(GString) file = g_string_new_len((const char *)&header, sizeof header);
	g_autofree char *path = g_build_filename(trace->recording, SUMMARY_FILE_PREFIX "0", NULL);
	g_autofree char *observer = g_build_filename(trace->recording, OBSERVER_FILE, NULL);
	g_autofree char *metadata = g_build_filename(trace->recording, TRACE_METADATA_FILE, NULL);

	CU_ASSERT(g_file_set_contents(metadata, TRACE_METADATA_TRACER TRACE_METADATA_VERSION "1",
				      -1, NULL));
	trace->status.version = 1;
	trace->mode.flags = MODE_SUMMARY;
	trace->process.cost.inside = 1000;
	trace->process.cost.total = 3000;
	synthetic_stream(trace, "define=main define=walk define=leaf");
	g_string_append_len(file, (const char *)paths, count * sizeof *paths);
	CU_ASSERT(g_file_set_contents(path, file->str, file->len, NULL));
	CU_ASSERT(g_file_set_contents(observer, (const char *)&sampler, sizeof sampler, NULL));
	return trace;
}

static const struct summary_path_v1 example[] = {
	{ .parent = 0, .function = MAIN, .calls = 1, .sampled_ns = 100 },
	{ .parent = 1, .function = WALK, .calls = 2, .sampled_ns = 1000, .leaked_bytes = 7 },
	{ .parent = 1, .function = LEAF, .calls = 10, .sampled_ns = 4 },
	{ .parent = 2, .function = WALK, .folds_to = 2, .calls = 30 },
	{ .parent = 2, .function = LEAF, .calls = 100, .sampled_ns = 500 },
};

static struct run *read_into(struct synthetic *trace, struct transcript *transcript)
{
	*transcript = transcript_new();
	transcript->consumer.takes_sums = true;

	struct run *run = synthetic_read(trace, NULL, &transcript->consumer);

	synthetic_free(trace);
	return run;
}

static void paths_become_calls_without_the_probes_cost(void)
{
	struct transcript transcript;
	struct run *run = read_into(summary_of(example, G_N_ELEMENTS(example)), &transcript);

	CU_ASSERT(transcript_is(
		&transcript,
		"main{ walk{ walk{ }0/0 leaf{ }400/400 }1108/708 leaf{ }0/0 }1183/75"));
	CU_ASSERT(run->sampled && run->complete && !run->warning_count);
	CU_ASSERT(run->calls == 143 && run->leaked.bytes == 12);
	run_free(run);
}

static void what_is_mostly_cost_is_uncertain(void)
{
	const struct summary_path_v1 paths[] = {
		{ .parent = 0, .function = WALK, .calls = 50, .sampled_ns = 100 },
		{ .parent = 0, .function = LEAF, .calls = 51, .sampled_ns = 100 },
	};
	struct transcript transcript;
	struct run *run = read_into(summary_of(paths, G_N_ELEMENTS(paths)), &transcript);

	CU_ASSERT(transcript_is(&transcript, "walk{ }50/50 leaf{ }49/49"));
	CU_ASSERT_FALSE(function_is_uncertain(run->functions[WALK]));
	CU_ASSERT(function_is_uncertain(run->functions[LEAF]));
	run_free(run);
}

static void invalid_paths_are_skipped(void)
{
	static const struct summary_path_v1 bad[] = {
		{ .parent = 2 },
		{ .folds_to = 9 },
		{ .function = 3 },
		{ .sampled_ns = UINT64_MAX },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
		struct transcript transcript;
		struct run *run =
			read_into(summary_of((struct summary_path_v1[]){ example[0], bad[i] }, 2),
				  &transcript);

		CU_ASSERT(transcript_is(&transcript, "main{ }99/99"));
		CU_ASSERT(!run->complete && strstr(run->warnings[0], "1 of its 2 call paths"));
		run_free(run);
	}
}

static void detached_paths_get_a_warning(void)
{
	struct transcript transcript;
	struct summary_path_v1 detached = { .function = LEAF,
					    .flags = PATH_DETACHED,
					    .sampled_ns = 9 };
	struct run *run = read_into(summary_of(&detached, 1), &transcript);

	CU_ASSERT(transcript_is(&transcript, "leaf{ }9/9"));
	CU_ASSERT(run->complete && run->warning_count == 1 && run->calls == 0);
	run_free(run);
}

static void what_needs_single_calls_is_refused(void)
{
	struct synthetic *trace = summary_of(example, G_N_ELEMENTS(example));

	for (int filtered = 0; filtered < 2; filtered++) {
		struct run *run = run_new();
		struct error error;

		CU_ASSERT(read_as_commands_do(run, (const char *[]){ trace->path, NULL },
					      &(struct filter){ .min_duration_ns = filtered },
					      &(struct consumer){ .takes_sums = filtered },
					      &error) < 0 &&
			  strstr(error.message, "is a summary"));
		run_free(run);
	}
	synthetic_free(trace);
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(paths_become_calls_without_the_probes_cost),
	UNIT_TEST(what_is_mostly_cost_is_uncertain),
	UNIT_TEST(invalid_paths_are_skipped),
	UNIT_TEST(detached_paths_get_a_warning),
	UNIT_TEST(what_needs_single_calls_is_refused),
	CU_TEST_INFO_NULL,
};
