#include <signal.h>

#include "converters/streams/tracker.h"
#include "tests/unit/support/unit.h"
#include "tests/unit/support/written.h"

static char *replay_of(struct synthetic *trace)
{
	return written_text(trace, replay_new(written_open(), false));
}

static const char *after_heading(const char *text)
{
	return strchr(text, '\n') + 1;
}

static void a_call_is_one_line(void)
{
	g_autofree char *text = replay_of(annotated_trace(
		"@0 main{ @1000 query:7(users){ @1500 f{ @2000 }? @3000 } @9000 } end"));

	CU_ASSERT_STRING_EQUAL(
		after_heading(text),
		"  9.00 us   main\n"
		"  2.00 us *   query  \"rows of users\"  {database,io}  at caller.c:7\n"
		"   500 ns       f  [inferred end]\n");
}

static void hostile_text_stays_on_its_line(void)
{
	g_autofree char *text = replay_of(annotated_trace("evil(!){ @5 } end"));

	CU_ASSERT(g_utf8_validate(text, -1, NULL));
	CU_ASSERT_STRING_EQUAL(strpbrk(after_heading(text), "\n\r\t\x1b"), "\n");
	CU_ASSERT_PTR_NOT_NULL(strstr(text, "\\x1b[31m\xef\xbf\xbd!\""));
}

static void a_death_shows_where_the_thread_stood(void)
{
	struct synthetic *trace = synthetic_new();

	trace->last_state = PACKET_OPEN;
	synthetic_note(trace, &(struct trace_note){ .kind = NOTE_PROCESS_BEGIN, .pid = 100 });
	synthetic_note(trace, &(struct trace_note){ .kind = NOTE_PROCESS_REAPED,
						    .pid = 100,
						    .wait_status = SIGSEGV,
						    .ticks = 50 });
	synthetic_stream(trace, "main{ @10 done{ @20 } crash{");

	g_autofree char *text = replay_of(trace);

	CU_ASSERT_PTR_NOT_NULL(strstr(text, "  crash  [unfinished]\n"));
	CU_ASSERT_PTR_NOT_NULL(
		strstr(text, "# killed by SIGSEGV; this thread stood in crash < main\n"));
}

static void deep_recursion_keeps_lines_short(void)
{
	g_autofree char *script = recursion_script(1000);
	g_autofree char *text = replay_of(annotated_trace(script));

	CU_ASSERT(strlen(text) < 1000 * 70);
	CU_ASSERT(g_regex_match_simple("\n +1 ns   \\+960  {78}f\n$", text, 0, 0));
}

struct two_threads {
	struct run *run;
	struct call_writer *writer;
	struct tracker *trackers[2];
	struct tracker_entry entry;
};

static struct two_threads start_two_threads(void)
{
	struct two_threads both = { .run = run_new(), .writer = replay_new(written_open(), false) };
	struct process like = { .trace = run_add_trace(both.run, "t"), .pid = 1, .program = "app" };
	struct process *process = run_process(both.run, &like);
	struct function *function =
		run_function(both.run, &(struct function){ .source_name = "f" });

	both.entry.site = run_site(both.run, &(struct site){ .function = function });
	for (int i = 0; i < 2; i++) {
		struct thread *thread =
			run_thread(both.run, &(struct thread){ .process = process, .tid = i + 1 });

		both.trackers[i] = tracker_new(both.run, thread, &both.writer->consumer, 0);
	}
	return both;
}

static char *end_two_threads(struct two_threads *both)
{
	for (int i = 0; i < 2; i++)
		tracker_finish(both->trackers[i], 0);
	CU_ASSERT_EQUAL(both->writer->finish(both->writer, both->run), 0);
	both->writer->free(both->writer);
	run_free(both->run);
	return written_close();
}

static void interleaved_threads_come_apart(void)
{
	struct two_threads both = start_two_threads();

	for (int i = 0; i < 4; i++)
		tracker_enter(both.trackers[i % 2], &both.entry, i);
	for (int i = 0; i < 4; i++)
		tracker_leave(both.trackers[i % 2], 0, 10 + 2 * i);
	tracker_instant(both.trackers[1],
			&(struct instant){ .name = "app:tick",
					   .field_count = 1,
					   .fields = &(struct instant_field){ "n", "1\n" } });

	g_autofree char *text = end_two_threads(&both);

	CU_ASSERT_STRING_EQUAL(text, "# app, pid 1, thread 1\n"
				     "    14 ns   f\n"
				     "     8 ns     f\n\n"
				     "# app, pid 1, thread 2 (f)\n"
				     "    15 ns   f\n"
				     "     9 ns     f\n"
				     "            -- app:tick  n = 1\\n\n");
}

static void a_call_that_outlasts_the_queue_gets_a_second_line(void)
{
	enum {
		CALLEES = 1500000
	};
	struct two_threads both = start_two_threads();
	size_t lines = 0;

	tracker_enter(both.trackers[0], &both.entry, 0);
	for (int i = 0; i < CALLEES; i++) {
		tracker_enter(both.trackers[0], &both.entry, 2 * i);
		tracker_leave(both.trackers[0], 0, 2 * i + 1);
	}
	tracker_leave(both.trackers[0], 0, 2 * CALLEES);

	g_autofree char *text = end_two_threads(&both);

	for (const char *at = text; *at; at++)
		lines += *at == '\n';
	CU_ASSERT_EQUAL(lines, CALLEES + 3);
	CU_ASSERT(g_str_has_prefix(after_heading(text), "      ...   f\n     1 ns     f\n"));
	CU_ASSERT(g_str_has_suffix(text, "     1 ns     f\n  3.00 ms   end of f\n"));
}

static void memory_adds_a_column(void)
{
	g_autofree char *text = replay_of(memory_trace());

	CU_ASSERT_STRING_EQUAL(
		after_heading(text),
		"    40 ns      +32 B   main  (allocated 132 B, freed 100 B, leaked 32 B, peak 132 "
		"B, allocations 2)\n"
		"    10 ns      +32 B     keep  (allocated 32 B, leaked 32 B, peak 32 B, "
		"allocations 1)\n"
		"    10 ns     +100 B     make  (allocated 100 B, peak 100 B, allocations 1)\n"
		"    10 ns     -100 B     drop  (freed 100 B)\n");
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(a_call_is_one_line),
	UNIT_TEST(hostile_text_stays_on_its_line),
	UNIT_TEST(a_death_shows_where_the_thread_stood),
	UNIT_TEST(deep_recursion_keeps_lines_short),
	UNIT_TEST(interleaved_threads_come_apart),
	UNIT_TEST(a_call_that_outlasts_the_queue_gets_a_second_line),
	UNIT_TEST(memory_adds_a_column),
	CU_TEST_INFO_NULL,
};
