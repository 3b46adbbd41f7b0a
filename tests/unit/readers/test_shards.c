/* A trace that is read in shards, on several threads, gives what it gives when read in one. */
#include <glib/gstdio.h>
#include <unistd.h>

#include "converters/analysis/path_tree.h"
#include "converters/readers/ctf/folder.h"
#include "converters/readers/shards/sections.h"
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

static void add_step(GString *script, GRand *random, int *depth)
{
	int choice = g_rand_int_range(random, 0, 24), function = g_rand_int_range(random, 0, 4);

	if (choice < 9 && *depth > 1) {
		g_string_append(script, choice ? "} " : "}? ");
		--*depth;
	} else if (choice < 15 && *depth < 9) {
		g_string_append_printf(script, "%sf%d:%d{ ", choice == 9 ? "~" : "", function,
				       choice % 2);
		++*depth;
	} else if (choice == 15 && *depth < 9) {
		g_string_append_printf(script, "query(q%d){ ", function);
		++*depth;
	} else if (choice == 16) {
		g_string_append(script, "work=7 *tiny{ sample=1 pause=5 } ");
	} else if (choice == 17) {
		g_string_append_printf(script, "work=3 f%d>tiny=%d ", function, 10 + *depth);
	} else if (choice == 18) {
		g_string_append_printf(script, "executed=%d ", function);
	} else if (choice > 20) {
		g_string_append(script, "| ");
	}
}

/* One long stream with calls of every kind across its packets, and then a second thread. */
static struct synthetic *long_trace(unsigned seed)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	g_autoptr(GString) script = g_string_new("main{ counting=1 ");
	struct synthetic *trace = synthetic_new();

	trace->mode.flags = MODE_INSTRUCTIONS;
	synthetic_declare(trace, "query", &(struct function){ .caption_template = "#{s}" });
	for (int step = 1, depth = 1; step < 4000; step++) {
		g_string_append_printf(script, "@%d ",
				       step * 300 + g_rand_int_range(random, 0, 99));
		add_step(script, random, &depth);
	}
	g_string_append(script, seed % 2 ? "" : "end thread=7 f0{ | @2000000 }");
	synthetic_stream(trace, script->str);
	return trace;
}

static void count_section(void *count, struct section section)
{
	free(section.preamble.bytes);
	++*(int *)count;
}

static int sections_of(const struct synthetic *trace)
{
	g_autofree struct trace_packet *packet = g_malloc(TRACE_MAX_PACKET_BYTES);
	struct stream_reader stream = {
		folder_open_numbered(trace->recording, TRACE_STREAM_PREFIX, 0), .packet = packet
	};
	int count = 0;

	sections_cut(&stream, 1, count_section, &count);
	close(stream.descriptor);
	return count;
}

static int compare_lines(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Folded stacks come in the order in which their paths were first met. */
static char *sorted_output(command *write, struct way way)
{
	g_autofree char *output = command_output(write, way);
	g_auto(GStrv) lines = g_strsplit(output, "\n", 0);

	qsort(lines, g_strv_length(lines), sizeof *lines, compare_lines);
	return g_strjoinv("\n", lines);
}

static void check_sections(const struct synthetic *trace, command *write, enum profile_by by)
{
	struct way way = { { trace->path }, .by = by, .format = REPORT_JSON };
	g_autofree char *in_one = sorted_output(write, way);

	way.in_shards = true;

	g_autofree char *in_sections = sorted_output(write, way);

	CU_ASSERT_STRING_EQUAL(in_one, in_sections);
}

static void sections_of_one_stream_agree(void)
{
	for (unsigned seed = 0; seed < 8; seed++) {
		struct synthetic *trace = long_trace(seed);
		g_autofree char *stream =
			g_build_filename(trace->recording, TRACE_STREAM_PREFIX "0", NULL);
		GStatBuf facts;

		CU_ASSERT(sections_of(trace) > 3);
		if (seed % 4 == 3)
			CU_ASSERT(!g_stat(stream, &facts) &&
				  !truncate(stream, facts.st_size / 4 * 3));
		for (int by = 0; profile_by_names[by]; by++)
			check_sections(trace, command_report, by);
		check_sections(trace, command_folded, BY_FUNCTION);
		check_sections(trace, command_flame, BY_FUNCTION);
		synthetic_free(trace);
	}
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(reports_agree),
	UNIT_TEST(pictures_agree),
	UNIT_TEST(answers_agree),
	UNIT_TEST(the_whole_tree_keeps_its_limit_and_its_weight),
	UNIT_TEST(sections_of_one_stream_agree),
	CU_TEST_INFO_NULL,
};
