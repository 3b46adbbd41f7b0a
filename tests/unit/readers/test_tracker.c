/* From records to calls. */
#include "converters/readers/traces.h"
#include "tests/unit/support/synthetic.h"
#include "tests/unit/support/transcript.h"
#include "tests/unit/support/unit.h"

/* Frees the trace, which must be complete. */
static bool reads_as(struct synthetic *trace, const char *expected)
{
	struct transcript transcript = transcript_new();
	struct run *run = synthetic_read(trace, NULL, &transcript.consumer);
	bool clean = run->complete && !run->warning_count;

	run_free(run);
	synthetic_free(trace);
	return transcript_is(&transcript, expected) && clean;
}

static struct synthetic *with_cost(uint32_t inside, uint32_t total, const char *script)
{
	struct synthetic *trace = synthetic_new();

	trace->process.cost.inside = inside;
	trace->process.cost.total = total;
	synthetic_declare(trace, "find", &(struct function){ .caption_template = "row #{s}" });
	synthetic_stream(trace, script);
	return trace;
}

static bool plays_as(const char *script, const char *expected)
{
	return reads_as(with_cost(0, 0, script), expected);
}

static void calls_nest(void)
{
	CU_ASSERT(plays_as("@0 main{ @10 parse:7{ @30 } parse:8{ @35 } @50 }",
			   "main{ parse:7{ }20/20 parse:8{ }5/5 }50/25"));
}

static void times_cross_the_short_span_and_packets(void)
{
	CU_ASSERT(plays_as("@16000 a{ @32383 b{ @48767 } | | @48768 b{ @5000000000 } }",
			   "a{ b{ }16384/16384 b{ }4999951232/4999951232 }4999984000/16384"));
}

static void every_way_to_end_is_marked(void)
{
	CU_ASSERT(plays_as("a{ b{ @5 }? c{ @7 }~ @8 ~c{ @9 } d{ @12 e{",
			   "a{ b{ }?5/5 c{ }~2/2 ~c{ }1/1 d{ e{ }!0/0 }!3/3 }!12/1"));
	CU_ASSERT(
		plays_as("a{ b{ @5 end @6 destructor{ @8 }", "a{ b{ }?5/5 }?5/0 destructor{ }2/2"));
}

static void reentry_opens_nothing(void)
{
	CU_ASSERT(plays_as("even{ @1 odd{ @3 ^even } @4 }", "even{ odd{ ^even{ }0/0 }2/2 }4/2"));
}

static void a_split_part_is_no_call_of_its_own(void)
{
	CU_ASSERT(plays_as("f{ @1 +f{ @2 g{ @4 } @5 } @6 }", "f{ g{ }2/2 }6/4"));
	CU_ASSERT(plays_as("f{ @1 +f{ @5 }? }?", "f{ }?5/5"));
	/* Here the head of f was inlined into g. */
	CU_ASSERT(plays_as("g{ @1 +f{ @5 } }", "g{ f{ }4/4 }5/1"));
}

static void captions_stay_with_their_calls(void)
{
	CU_ASSERT(plays_as("find(1){ find(22){ @1 } | find{ } ^find(3) }",
			   "find(row 1){ find(row 22){ }1/1 find{ }0/0 ^find(row 3){ }0/0 }1/0"));
}

static void each_interval_loses_its_share(void)
{
	/* 10 of the 30 lie inside the callee, and 20 in its caller. */
	CU_ASSERT(reads_as(with_cost(10000, 30000, "a{ @100 b{ @200 } @300 b{ @400 } @500 }"),
			   "a{ b{ }90/90 b{ }90/90 }430/250"));
	CU_ASSERT(reads_as(with_cost(0, 0, "a{ @900 pause=800 @1000 }"), "a{ }200/200"));
	CU_ASSERT(reads_as(with_cost(0, 0, "a{ @900 pause=5000 @1000 }"), "a{ }100/100"));
}

static void a_later_cost_replaces_the_first(void)
{
	const char *script = "b{ @100 } cost=20,20 b{ @200 } cost=5,5 b{ @300 }";
	struct synthetic *trace = with_cost(10000, 10000, script);
	struct consumer nobody = { 0 };
	struct run *run = synthetic_read(trace, NULL, &nobody);

	CU_ASSERT_EQUAL(run->probe_ns, 10 + 20 + 5);
	run_free(run);
	CU_ASSERT(reads_as(trace, "b{ }90/90 b{ }80/80 b{ }95/95"));
}

static void debt_keeps_sums_unbiased(void)
{
	/* The clock moves in steps of 10; b's true 3 and the cost of 2 show as 0 or 10. */
	CU_ASSERT(reads_as(with_cost(2000, 2000, "b{ } b{ @10 } b{ } b{ @20 }"),
			   "b{ }0/0 b{ }6/6 b{ }0/0 b{ }6/6"));
	CU_ASSERT(reads_as(with_cost(500, 500, "b{ @10 } b{ @20 }"), "b{ }10/10 b{ }9/9"));
}

static void debt_is_bounded(void)
{
	CU_ASSERT(reads_as(with_cost(900000, 900000, "b{ } b{ } b{ } b{ @10000 }"),
			   "b{ }0/0 b{ }0/0 b{ }0/0 b{ }8100/8100"));
}

static void raw_times_keep_the_cost(void)
{
	struct synthetic *trace =
		with_cost(10000, 30000, "a{ @100 b{ @200 } pause=0 @300 pause=40 }");
	struct transcript transcript = transcript_new();
	struct run *run = run_new();
	struct error error;

	run->raw = true;
	CU_ASSERT(!traces_read(run, (const char *[]){ trace->path, NULL }, NULL,
			       &transcript.consumer, &error));
	CU_ASSERT(transcript_is(&transcript, "a{ b{ }100/100 }300/200"));
	CU_ASSERT_EQUAL(run->probe_ns, 100);
	run_free(run);
	synthetic_free(trace);
}

static void ticks_become_nanoseconds(void)
{
	struct synthetic *trace = synthetic_new();

	trace->process.clock.ticks_per_second = 3000000000;
	trace->process.begin_ticks = 90000000000000000;
	trace->process.cost.inside = trace->process.cost.total = 30000;
	synthetic_stream(trace, "a{ @90010800000000000 }");
	CU_ASSERT(reads_as(trace, "a{ }3599999999990/3599999999990"));
}

static void note(struct synthetic *trace, enum trace_note_kind kind, uint64_t ticks)
{
	synthetic_note(trace, &(struct trace_note){ .kind = kind, .pid = 100, .ticks = ticks });
}

static void open_calls_end_with_their_process(void)
{
	static const enum trace_note_kind ends[] = { NOTE_PROCESS_END, NOTE_PROCESS_REAPED,
						     NOTE_PROCESS_BEGIN };

	for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
		struct synthetic *trace = synthetic_new();

		trace->last_state = PACKET_OPEN;
		synthetic_stream(trace, "main{ @10 wait{");
		note(trace, NOTE_PROCESS_BEGIN, 0);
		note(trace, ends[i], 70);
		note(trace, NOTE_PROCESS_REAPED, 90);
		CU_ASSERT(reads_as(trace, "main{ wait{ }!60/60 }!70/10"));
	}
}

static void threads_take_turns_in_a_stream(void)
{
	struct synthetic *trace = with_cost(0, 0, "thread=7 a{ @5 } end @9 thread=8 a{ @11 } end");

	note(trace, NOTE_PROCESS_BEGIN, 0);
	synthetic_note(trace, &(struct trace_note){ NOTE_THREAD_NAME, 100, 8, .name = "worker" });

	struct run *run = synthetic_read(trace, NULL, &(struct consumer){ 0 });

	CU_ASSERT_EQUAL_FATAL(run->thread_count, 2);
	CU_ASSERT_STRING_EQUAL(run->threads[0]->name, "prog");
	CU_ASSERT_STRING_EQUAL(run->threads[1]->name, "worker");
	CU_ASSERT(run->threads[1]->begin_ns == 9 && run->threads[1]->end_ns == 11);
	CU_ASSERT(run->process_count == 1 && run->function_count == 1 && run->calls == 2);
	run_free(run);
	synthetic_free(trace);
}

static void note_deepest(struct consumer *self, struct thread *thread, struct call *call)
{
	(void)self;
	if (call->site->line == call->depth + 1)
		thread->data = GUINT_TO_POINTER(call->depth);
}

static void deep_stacks_and_wide_site_numbers(void)
{
	g_autoptr(GString) script = g_string_new(NULL);

	for (int line = 1; line <= 70000; line++)
		g_string_append_printf(script, "f:%d{ ", line);

	struct run *run = synthetic_play(script->str, &(struct consumer){ .enter = note_deepest });

	CU_ASSERT(run->complete && run->site_count == 70000);
	CU_ASSERT_EQUAL(GPOINTER_TO_UINT(run->threads[0]->data), 69999);
	run_free(run);
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(calls_nest),
	UNIT_TEST(times_cross_the_short_span_and_packets),
	UNIT_TEST(every_way_to_end_is_marked),
	UNIT_TEST(reentry_opens_nothing),
	UNIT_TEST(a_split_part_is_no_call_of_its_own),
	UNIT_TEST(captions_stay_with_their_calls),
	UNIT_TEST(each_interval_loses_its_share),
	UNIT_TEST(a_later_cost_replaces_the_first),
	UNIT_TEST(debt_keeps_sums_unbiased),
	UNIT_TEST(debt_is_bounded),
	UNIT_TEST(raw_times_keep_the_cost),
	UNIT_TEST(ticks_become_nanoseconds),
	UNIT_TEST(open_calls_end_with_their_process),
	UNIT_TEST(threads_take_turns_in_a_stream),
	UNIT_TEST(deep_stacks_and_wide_site_numbers),
	CU_TEST_INFO_NULL,
};
