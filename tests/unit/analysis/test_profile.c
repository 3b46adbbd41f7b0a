#include <inttypes.h>

#include "converters/analysis/call_graph.h"
#include "converters/readers/traces.h"
#include "converters/streams/tracker.h"
#include "tests/unit/support/unit.h"
#include "tests/unit/support/written.h"

static int by_name(const void *left, const void *right, void *unused)
{
	(void)unused;
	return strcmp((*(struct row *const *)left)->name, (*(struct row *const *)right)->name);
}

/* Frees both. `expected` is "NAME CALLS SELF TOTAL, ..." in order of name. */
static bool rows_are(struct profile *profile, struct run *run, const char *expected)
{
	g_autoptr(GString) text = g_string_new(NULL);

	profile_finish(profile, run);
	profile_sort(profile, by_name, NULL);
	for (guint i = 0; i < profile->rows->len; i++) {
		const struct row *row = profile->rows->pdata[i];

		g_string_append_printf(text, "%s%s %" PRIu64 " %" PRIu64 " %" PRIu64, i ? ", " : "",
				       row->name, row->calls, row->self_ns, row->total_ns);
	}
	profile_free(profile);
	run_free(run);
	if (strcmp(text->str, expected) != 0)
		fprintf(stderr, "\nexpected: %s\n     got: %s\n", expected, text->str);
	return strcmp(text->str, expected) == 0;
}

static bool sums_to(enum profile_by by, const char *script, const char *expected)
{
	struct synthetic *trace = synthetic_new();
	struct profile *profile = profile_new(by);

	synthetic_declare(trace, "find",
			  &(struct function){ .groups = "db,io,db", .caption_template = "#{s}" });
	synthetic_declare(trace, "read", &(struct function){ .groups = "io", .file = "find.c" });
	synthetic_stream(trace, script);

	struct run *run = synthetic_read(trace, NULL, &profile->consumer);

	synthetic_free(trace);
	return rows_are(profile, run, expected);
}

static void nested_recursion_counts_once(void)
{
	CU_ASSERT(sums_to(BY_FUNCTION, "a{ @1 b{ @3 a{ @7 } } @8 } a{ @10 }", "a 3 8 10, b 1 2 6"));
}

static void pieces_have_time_and_reentries_count(void)
{
	CU_ASSERT(sums_to(BY_FUNCTION, "a{ @1 }~ @5 ~a{ @7 b{ ^a } }", "a 2 3 3, b 1 0 0"));
}

static void other_breakdowns(void)
{
	const char *script =
		"main{ @1 find:5(x){ @3 read:9{ @7 } } find:5(y){ @8 } find:6(x){ @10 } } "
		"thread=101 read{ @30 }";

	CU_ASSERT(sums_to(BY_GROUP, script, "(no group) 1 1 10, db 3 5 9, io 5 29 29"));
	CU_ASSERT(sums_to(BY_CAPTION, script, "x 2 4 8, y 1 1 1"));
	CU_ASSERT(sums_to(BY_FILE, script, "find.c 5 29 29, main.c 1 1 10"));
	CU_ASSERT(
		sums_to(BY_LINE, script,
			"find (caller.c:5) 2 3 7, find (caller.c:6) 1 2 2, main (no call site) 1 1 "
			"10, read (caller.c:9) 1 4 4, read (no call site) 1 20 20"));
	CU_ASSERT(sums_to(BY_THREAD, script,
			  "prog (pid 100, tid 100) 5 10 10, prog (pid 100, tid 101) 1 20 20"));
}

static void caption_rows_are_bounded(void)
{
	g_autoptr(GString) script = g_string_new(NULL);
	struct profile *profile = profile_new(BY_CAPTION);

	for (int i = 0; i < 100010; i++)
		g_string_append_printf(script, "query(%d){ } ", i);

	struct synthetic *trace = annotated_trace(script->str);
	struct run *run = synthetic_read(trace, NULL, &profile->consumer);

	profile_finish(profile, run);
	CU_ASSERT_EQUAL_FATAL(profile->rows->len, 100001);
	CU_ASSERT_EQUAL(((struct row *)profile->rows->pdata[100000])->calls, 10);
	CU_ASSERT(run->warning_count == 1 && run->complete);
	profile_free(profile);
	run_free(run);
	synthetic_free(trace);
}

static void interleaved_threads_do_not_nest(void)
{
	struct run *run = run_new();
	struct profile *profile = profile_new(BY_FUNCTION);
	struct process *process =
		run_process(run, &(struct process){ .trace = run_add_trace(run, "") });
	struct function *function = run_function(run, &(struct function){ .source_name = "f" });
	struct tracker_entry entry = { .site = run_site(run,
							&(struct site){ .function = function }) };
	struct tracker *trackers[2];

	for (uint32_t i = 0; i < 2; i++) {
		struct thread *thread =
			run_thread(run, &(struct thread){ .tid = i, .process = process });

		trackers[i] = tracker_new(run, thread, &profile->consumer, 0);
	}
	tracker_enter(trackers[0], &entry, 0);
	tracker_enter(trackers[1], &entry, 10);
	tracker_enter(trackers[0], &entry, 20);
	tracker_leave(trackers[1], 0, 30);
	tracker_finish(trackers[0], 100);
	tracker_finish(trackers[1], 100);
	CU_ASSERT(rows_are(profile, run, "f 3 120 120"));
}

static struct synthetic *build(const char *folder, uint32_t line, const char *script)
{
	struct synthetic *trace = synthetic_new();
	g_autofree char *file = g_strconcat(folder, "/util.c", NULL);

	synthetic_declare(trace, "moved", &(struct function){ .file = file, .line = line });
	synthetic_declare(trace, "init",
			  &(struct function){ .file = file, .line = line, .source_hash = 1 });
	synthetic_declare(
		trace, "twin",
		&(struct function){ .source_name = "init", .file = "lib/util.c", .line = line });
	synthetic_stream(trace, script);
	return trace;
}

static void builds_are_matched_unless_that_is_ambiguous(void)
{
	struct synthetic *old = build("old", 10, "moved{ @1 } init{ @3 }");
	struct synthetic *new = build("new", 12, "moved{ @10 } init{ @30 } twin{ @70 }");
	struct profile *profile = profile_new(BY_FUNCTION);
	struct run *run = run_new();
	struct error error;

	CU_ASSERT(!traces_read(run, (const char *[]){ old->path, new->path, old->path, NULL }, NULL,
			       &profile->consumer, &error));
	CU_ASSERT_EQUAL(run->wall_ns, 76);
	CU_ASSERT(rows_are(profile, run, "init 2 4 4, init 1 40 40, init 1 20 20, moved 3 12 12"));
	synthetic_free(old);
	synthetic_free(new);
}

/* Sparse enough to have cycles, functions outside them, and arcs between the two. */
static char *sparse_script(GRand *random)
{
	GString *script = g_string_new("f0{ ");
	int stack[300] = { 0 }, depth = 0;

	for (int time = 0; time < 290; time++) {
		g_string_append_printf(script, "@%d ", time);
		if (depth && g_rand_int_range(random, 0, 5) < 3) {
			g_string_append(script, "} ");
			depth--;
			continue;
		}
		int step = g_rand_int_range(random, 0, 30) ? g_rand_int_range(random, 0, 4) : -2;

		stack[depth + 1] = stack[depth] + step;
		g_string_append_printf(script, "f%d{ ", stack[++depth]);
	}
	return g_string_free(script, FALSE);
}

/* Whatever is no member of a cycle has exactly the time of the arcs that enter it. */
static bool times_add_up(const struct profile *profile, const struct call_graph *graph)
{
	uint64_t *entering_ns = g_new0(uint64_t, graph->entries->len + 1);
	bool sound = true;

	for (guint i = 0; i < profile->arcs->len; i++) {
		const struct arc *arc = profile->arcs->pdata[i];
		const struct node *callee = call_graph_node(graph, arc->callee);

		sound &= arc->total_ns <= arc->callee->total_ns;
		if (call_graph_is_inner(graph, arc))
			continue;
		entering_ns[(callee->cycle ? callee->cycle : callee)->number] += arc->total_ns;
		sound &= call_graph_arc_self_ns(graph, arc) <= arc->total_ns;
	}
	for (guint i = 0; i < graph->entries->len; i++) {
		const struct node *node = graph->entries->pdata[i];
		uint64_t total_ns = node->self_ns + node->children_ns;

		sound &= node->cycle || (entering_ns[node->number] == total_ns &&
					 (!node->row || node->row->total_ns == total_ns));
	}
	g_free(entering_ns);
	return sound;
}

static void call_graphs_add_up(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(2);
	int cycles = 0;

	for (int round = 0; round < 200; round++) {
		g_autofree char *script = sparse_script(random);
		struct profile *profile = profile_new(BY_FUNCTION);
		struct run *run = synthetic_play(script, &profile->consumer);

		profile_finish(profile, run);

		struct call_graph *graph = call_graph_new(profile);

		CU_ASSERT(times_add_up(profile, graph) && profile->total_ns == 289);
		cycles += graph->entries->len - graph->function_count;
		call_graph_free(graph);
		profile_free(profile);
		run_free(run);
	}
	CU_ASSERT(cycles > 50);
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(nested_recursion_counts_once),
	UNIT_TEST(pieces_have_time_and_reentries_count),
	UNIT_TEST(other_breakdowns),
	UNIT_TEST(caption_rows_are_bounded),
	UNIT_TEST(interleaved_threads_do_not_nest),
	UNIT_TEST(builds_are_matched_unless_that_is_ambiguous),
	UNIT_TEST(call_graphs_add_up),
	CU_TEST_INFO_NULL,
};
