/* Bytes and instructions, from records through filters. */
#include <inttypes.h>

#include "tests/unit/support/synthetic.h"
#include "tests/unit/support/transcript.h"
#include "tests/unit/support/unit.h"

static enum measure shown;

static void note_amounts(struct consumer *self, struct thread *thread, struct call *call)
{
	(void)thread;
	g_string_append_printf(((struct transcript *)self)->text, "%s %" PRId64 "/%" PRId64 " ",
			       call->function->name, call_total(call, shown),
			       call_self(call, shown));
}

/* Another thread, which is read later, frees block 2; nobody frees 3; 99 was inherited. */
static struct synthetic *example(uint32_t mode)
{
	struct synthetic *trace = synthetic_new();

	trace->mode.flags = mode;
	synthetic_stream(trace,
			 "alloc=0,1000 main{ executed=5 @10 a{ alloc=1,8 @20 b{ alloc=2,16 "
			 "alloc=3000000,32 executed=7 @30 } free=1,8 @40 } executed=1 @50 }");
	synthetic_stream(trace, "thread=7 @60 c{ free=2,16 free=99,100 @61 }");
	synthetic_note(trace, &(struct trace_note){ .kind = NOTE_PROCESS_BEGIN, .pid = 100 });
	synthetic_note(trace,
		       &(struct trace_note){ .kind = NOTE_PROCESS_END, .pid = 100, .ticks = 70 });
	return trace;
}

static bool gives(enum measure measure, struct filter filter, const char *expected)
{
	struct synthetic *trace = example(MODE_MEMORY | MODE_INSTRUCTIONS);
	struct transcript transcript = { { .leave = note_amounts }, g_string_new(NULL) };

	shown = measure;

	struct run *run = synthetic_read(trace, &filter, &transcript.consumer);
	bool valid = run->measures & 1U << measure && !run->warning_count &&
		     run->allocated.bytes == 1056 && run->freed.blocks == 3 &&
		     run->leaked.bytes == 1032;

	run_free(run);
	synthetic_free(trace);
	return transcript_is(&transcript, expected) && valid;
}

static void each_call_has_its_own_and_its_callees(void)
{
	const struct filter all = { 0 };

	CU_ASSERT(gives(MEASURE_ALLOCATED, all, "b 48/48 a 56/8 main 56/0 c 0/0"));
	CU_ASSERT(gives(MEASURE_FREED, all, "b 0/0 a 8/8 main 8/0 c 116/116"));
	CU_ASSERT(gives(MEASURE_NET, all, "b 48/48 a 48/0 main 48/0 c -116/-116"));
	CU_ASSERT(gives(MEASURE_LEAKED, all, "b 32/32 a 32/0 main 32/0 c 0/0"));
	CU_ASSERT(gives(MEASURE_PEAK, all, "b 48/48 a 56/8 main 56/0 c 0/0"));
	CU_ASSERT(gives(MEASURE_ALLOCATIONS, all, "b 2/2 a 3/1 main 3/0 c 0/0"));
	CU_ASSERT(gives(MEASURE_INSTRUCTIONS, all, "b 7/7 a 7/0 main 13/6 c 0/0"));
}

static void amounts_of_hidden_calls_stay_with_the_caller(void)
{
	CU_ASSERT(gives(MEASURE_ALLOCATED, (struct filter){ .depth = 1 }, "main 56/56 c 0/0"));
	CU_ASSERT(gives(MEASURE_ALLOCATED, (struct filter){ .min_duration_ns = 20 },
			"a 56/56 main 56/0"));
	CU_ASSERT(gives(
		MEASURE_ALLOCATED,
		(struct filter){ .has_range = true, .range_begin_ns = 15, .range_end_ns = 25 },
		"b 48/48 a 48/0 main 48/0"));
}

/* Frees the traces. */
static struct run *read_both(struct synthetic *first, struct synthetic *second)
{
	struct run *run = run_new();
	struct error error;

	CU_ASSERT(!read_as_commands_do(
		run, (const char *[]){ first->path, second ? second->path : NULL, NULL }, NULL,
		&(struct consumer){ 0 }, &error));
	synthetic_free(first);
	if (second)
		synthetic_free(second);
	return run;
}

static void what_was_not_seen_is_no_zero(void)
{
	struct run *run = read_both(example(MODE_MEMORY | MODE_MEMORY_UNSEEN), NULL);
	struct error error;

	CU_ASSERT(run_require_measure(run, MEASURE_LEAKED, &error) < 0 &&
		  strstr(error.message, "could not be watched") && run->warning_count == 1);
	run_free(run);
	run = read_both(example(MODE_MEMORY), example(0));
	CU_ASSERT(run_require_measure(run, MEASURE_ALLOCATED, &error) < 0);
	run_free(run);
}

static void leaks_of_an_unfinished_process_are_bounds(void)
{
	struct synthetic *trace = synthetic_new();

	trace->mode.flags = MODE_MEMORY;
	synthetic_stream(trace, "main{ alloc=1,8");

	struct run *run = read_both(trace, NULL);

	CU_ASSERT(run->warning_count == 1 && strstr(run->warnings[0], "upper bounds"));
	run_free(run);
}

/* Returns -1 if the run has no peak. */
static int64_t peak_of(uint32_t mode, const char *first, const char *second)
{
	struct synthetic *trace = synthetic_new();
	struct run *run;

	trace->mode.flags = MODE_MEMORY | mode;
	synthetic_stream(trace, first);
	synthetic_stream(trace, second);
	run = synthetic_read(trace, NULL, &(struct consumer){ .takes_sums = true });

	int64_t peak = run->measures & 1U << MEASURE_PEAK ? (int64_t)run->peak.bytes : -1;

	run_free(run);
	synthetic_free(trace);
	return peak;
}

static void peak_follows_the_time_and_not_the_streams(void)
{
	for (uint32_t mode = 0; mode <= MODE_SUMMARY; mode += MODE_SUMMARY) {
		CU_ASSERT_EQUAL(
			peak_of(mode, "@1 alloc=1,10 @3 alloc=2,20", "@0 thread=7 @2 free=1,10"),
			20);
		CU_ASSERT_EQUAL(
			peak_of(mode, "@1 alloc=1,10 @3 free=1,10", "@0 thread=7 @2 alloc=2,20"),
			30);
		/* Block 9 is inherited, and block 1 is freed at the tick of its allocation. */
		CU_ASSERT_EQUAL(peak_of(mode, "@1 free=9,500 free=1,10",
					"@0 thread=7 @1 alloc=1,10 @2 alloc=2,20"),
				20);
	}
	/* Events that Babeltrace's filter has made do not number their blocks. */
	CU_ASSERT_EQUAL(peak_of(0, "@1 alloc=0,10 free=0,10", "@0 thread=7 @2 alloc=0,20"), -1);
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(each_call_has_its_own_and_its_callees),
	UNIT_TEST(amounts_of_hidden_calls_stay_with_the_caller),
	UNIT_TEST(what_was_not_seen_is_no_zero),
	UNIT_TEST(leaks_of_an_unfinished_process_are_bounds),
	UNIT_TEST(peak_follows_the_time_and_not_the_streams),
	CU_TEST_INFO_NULL,
};
