#include "converters/writers/flame/folded.h"
#include "tests/unit/support/unit.h"
#include "tests/unit/support/written.h"

static char *fold(struct synthetic *trace, enum measure measure, uint32_t max_depth, uint32_t limit)
{
	struct path_tree *tree = path_tree_new(&PATH_COLUMN(measure), 1, max_depth);

	tree->limit = limit;

	struct run *run = synthetic_read(trace, NULL, &tree->consumer);

	path_tree_finish(tree, run);
	CU_ASSERT_EQUAL(run->complete && run->warning_count, tree->flattened || tree->pruned);
	folded_write(written_open(), tree, run);
	path_tree_free(tree);
	run_free(run);
	synthetic_free(trace);
	return written_close();
}

static void expect(struct synthetic *trace, enum measure measure, uint32_t max_depth,
		   const char *expected)
{
	g_autofree char *text = fold(trace, measure, max_depth, PATH_DEFAULT_LIMIT);

	CU_ASSERT_STRING_EQUAL(text, expected);
}

static void paths_weigh_self_time_or_calls_over_all_threads(void)
{
	const char *script =
		"main{ @10 query{ @30 } f{ } query{ @35 } @50 } end thread=101 main{ @51 }";

	expect(annotated_trace(script), MEASURE_TIME, 9, "main 26\nmain;query 25\nmain;f 0\n");
	expect(annotated_trace(script), MEASURE_CALLS, 9, "main 2\nmain;query 2\nmain;f 1\n");
}

static void deep_calls_keep_their_self_time(void)
{
	expect(annotated_trace("a{ @1 b{ @3 c{ @7 b{ @15 } } } d{ @31 } } e{ @63 }"), MEASURE_TIME,
	       1,
	       "a 1\na;[deeper calls] 0\na;[deeper calls];b 10\na;[deeper calls];c 4\n"
	       "a;[deeper calls];d 16\ne 32\n");
}

static void names_cannot_pass_for_syntax(void)
{
	struct synthetic *trace = synthetic_new();

	synthetic_declare(trace, "a", &(struct function){ .alias = "a;b\nc" });
	synthetic_declare(trace, "b", &(struct function){ .alias = "phase 2" });
	synthetic_declare(trace, "c", &(struct function){ .alias = "c_[k]" });
	trace->status.losses = LOSS_DISK_FULL;
	synthetic_stream(trace, "a{ @1 } b{ @2 } c{ @3 }");
	expect(trace, MEASURE_TIME, 9,
	       "a；b\\nc 1\nphase\u00a02 1\nc_[k]\u00a0 1\n[incomplete trace] 0\n");
}

static void too_many_paths_lose_detail_but_no_weight(void)
{
	g_autofree char *noise = random_script(3, 20000);
	g_autofree char *script =
		g_strdup_printf("main{ %s @10000000 late{ heavy{ @90000000 } } }", noise);
	g_autofree char *text = fold(annotated_trace(script), MEASURE_TIME, 99, 500);
	g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
	uint64_t sum = 0;

	for (char **line = lines; *line; line++)
		sum += strtoull(strrchr(*line, ' '), NULL, 10);
	CU_ASSERT_EQUAL(sum, 90000000);
	CU_ASSERT(g_strv_length(lines) > 100 && g_strv_length(lines) <= 500);
	CU_ASSERT(g_strv_contains((const char *const *)lines, "main;late;heavy 80000000"));
}

static void paths_weigh_bytes(void)
{
	expect(memory_trace(), MEASURE_ALLOCATED, 9, "main;keep 32\nmain;make 100\n");
	expect(memory_trace(), MEASURE_LEAKED, 9, "main;keep 32\n");
	expect(memory_trace(), MEASURE_NET, 9, "main;keep 32\nmain;make 100\nmain;drop -100\n");
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(paths_weigh_self_time_or_calls_over_all_threads),
	UNIT_TEST(deep_calls_keep_their_self_time),
	UNIT_TEST(names_cannot_pass_for_syntax),
	UNIT_TEST(too_many_paths_lose_detail_but_no_weight),
	UNIT_TEST(paths_weigh_bytes),
	CU_TEST_INFO_NULL,
};
