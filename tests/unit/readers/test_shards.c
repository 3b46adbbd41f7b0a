/* A trace that is read in shards, on several threads, gives what it gives when read in one. */
#include <unistd.h>

#include "converters/analysis/path_tree.h"
#include "tests/unit/support/commands.h"
#include "tests/unit/support/unit.h"
#include "tests/unit/support/written.h"

enum {
	STREAMS = 70 /* more than are ever read at once */
};

/* Threads and processes recur, a block is freed in the next stream, and one stream is cut short. */
static struct synthetic *varied_trace(unsigned seed)
{
	struct synthetic *trace = synthetic_new();
	g_autofree char *cut = g_build_filename(trace->recording, TRACE_STREAM_PREFIX "5", NULL);

	trace->mode.flags = MODE_MEMORY;
	synthetic_declare(trace, "query",
			  &(struct function){ .caption_template = "#{s}", .groups = "db,io" });
	for (unsigned i = 0; i < STREAMS; i++) {
		g_autofree char *calls = random_script(seed + i, 100);
		g_autofree char *script =
			g_strdup_printf("thread=%u own%u{ %s @200000 query:%u(q%u){ alloc=%u,8 "
					"alloc=%u,16 free=%u,8 step{ @%u } } open{",
					1 + i % 20, i % 7, calls, 1 + i % 3, i % 11, 2 * i + 4,
					2 * i + 5, 2 * i, 200100 + i % 9 * 50);

		trace->process.pid = 100 + i % 2;
		synthetic_stream(trace, script);
	}
	CU_ASSERT(truncate(cut, 900) == 0);
	return trace;
}

static void check(command *write, enum profile_by by)
{
	struct synthetic *old = varied_trace(0), *new = varied_trace(1000);
	const struct filter filters[] = { { 0 }, { .depth = 4, .min_duration_ns = 100 } };

	for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
		struct way way = {
			{ old->path, new->path }, &filters[i], .by = by, .format = REPORT_JSON
		};
		g_autofree char *in_one = command_output(write, way);

		way.in_shards = true;

		g_autofree char *in_shards = command_output(write, way);

		CU_ASSERT_STRING_EQUAL(in_one, in_shards);
		CU_ASSERT_PTR_NOT_NULL(strstr(in_shards, "stream-5: it is cut short"));
	}
	synthetic_free(old);
	synthetic_free(new);
}

static void reports_agree(void)
{
	for (int by = 0; profile_by_names[by]; by++)
		if (by != BY_CAPTION)
			check(command_report, by);
}

static void pictures_agree(void)
{
	check(command_folded, BY_FUNCTION);
	check(command_flame, BY_FUNCTION);
	check(command_page, BY_FUNCTION);
}

static void answers_agree(void)
{
	check(command_diff, BY_FUNCTION);
	check(command_slowest, BY_FUNCTION);
	check(command_standouts, BY_FUNCTION);
	check(command_info, BY_FUNCTION);
	check(command_workload, BY_FUNCTION);
}

static void the_whole_tree_keeps_its_limit_and_its_weight(void)
{
	struct synthetic *trace = varied_trace(0);
	struct path_tree *tree = path_tree_new(&PATH_COLUMN(MEASURE_CALLS), 1, 100);
	struct way way = { .paths = { trace->path }, .run = run_new() };
	uint64_t calls = 0;

	tree->limit = 64;
	way.run->min_shard_bytes = 1;
	command_read(&way, &tree->consumer);
	for (uint32_t i = 0; i < tree->count; i++)
		calls += path_weights(tree, i)[0];
	CU_ASSERT(tree->pruned && tree->count < 64 && tree->limit == 64);
	CU_ASSERT_EQUAL(calls, way.run->calls);
	path_tree_free(tree);
	run_free(way.run);
	synthetic_free(trace);
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(reports_agree), UNIT_TEST(pictures_agree),
	UNIT_TEST(answers_agree), UNIT_TEST(the_whole_tree_keeps_its_limit_and_its_weight),
	CU_TEST_INFO_NULL,
};
