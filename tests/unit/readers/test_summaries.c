/* Adding streams up, in one go by a reader or bit by bit as the observer does. */
#include <stdio.h>
#include <unistd.h>

#include "converters/summary/catch_up.h"
#include "tests/unit/support/synthetic.h"
#include "tests/unit/support/transcript.h"
#include "tests/unit/support/unit.h"

static struct synthetic *summed_trace(uint32_t modes)
{
	struct synthetic *trace = synthetic_new();

	trace->mode.flags = trace->status.modes = MODE_SUMMARY | modes;
	return trace;
}

static char *stream_path(const struct synthetic *trace, uint32_t number)
{
	return g_strdup_printf("%s/" TRACE_STREAM_PREFIX "%u", trace->recording, number);
}

static char *summary_path(const struct synthetic *trace)
{
	return g_strdup_printf("%s/" SUMMARY_FILE_PREFIX "%" G_GUINT64_FORMAT "-%u",
			       trace->recording, trace->process.begin_ticks, trace->process.pid);
}

static void add_up_until(const struct synthetic *trace, uint32_t number, uint64_t flushed_ticks)
{
	struct catch_up catch_up = { .folder = trace->recording, .flushed_ticks = flushed_ticks };
	struct summed_stream stream;
	struct summary summary;
	struct error error;

	CU_ASSERT_FATAL(catch_up_identify(&catch_up, number, &stream) == STREAM_SUMMED);
	CU_ASSERT(summary_load(&summary, trace->recording, stream.key, &error) == 0);
	CU_ASSERT(catch_up_with(&catch_up, &summary, &stream, 1, 0));
	CU_ASSERT(summary_write_draft(&summary, trace->recording) == 0);
	CU_ASSERT(summary_publish_draft(trace->recording, stream.key) == 0);
	summary_clear(&summary);
	catch_up_clear(&catch_up);
}

static void add_up(const struct synthetic *trace, uint32_t number)
{
	add_up_until(trace, number, UINT64_MAX);
}

/* Lets the stream grow anew, and adds up each of its first packets, which is then wiped. */
static void add_up_packets(const struct synthetic *trace, uint32_t number, int packets)
{
	g_autofree char *path = stream_path(trace, number);
	g_autofree char *bytes = NULL;
	size_t size = 0;

	CU_ASSERT_FATAL(g_file_get_contents(path, &bytes, &size, NULL));
	for (size_t at = 0, end; packets-- && at < size; at = end) {
		end = at + ((struct trace_packet *)(bytes + at))->packet_bits / 8;
		CU_ASSERT(g_file_set_contents(path, bytes, end, NULL));
		add_up(trace, number);
		if (at)
			memset(bytes + at, 0, end - at);
	}
	CU_ASSERT(g_file_set_contents(path, bytes, size, NULL));
}

/* Frees the trace. The caller frees the run. */
static struct run *check_sums(struct synthetic *trace, const char *expected)
{
	struct transcript transcript = transcript_new();

	transcript.consumer.takes_sums = true;

	struct run *run = synthetic_read(trace, NULL, &transcript.consumer);

	CU_ASSERT(transcript_is(&transcript, expected));
	synthetic_free(trace);
	return run;
}

static void it_does_not_matter_how_far_the_observer_came(void)
{
	for (int packets = 0; packets <= 6; packets++) {
		struct synthetic *trace = summed_trace(0);

		synthetic_stream(trace,
				 "@0 main{ @10 walk{ | @30 +walk{ | @40 walk{ @45 leaf{ "
				 "| @50 } @60 } @70 } ^walk | @80 } @90 leaf{ @99 } @100 } end "
				 "thread=7 @200 leaf{ | @203 }");
		add_up_packets(trace, 0, packets);

		struct run *run = check_sums(
			trace, "main{ walk{ walk{ }0/0 leaf{ }5/5 }70/65 leaf{ }9/9 }100/21 "
			       "leaf{ }3/3");

		CU_ASSERT(run->sampled && run->complete && !run->warning_count);
		CU_ASSERT(run->calls == 7 && run_real_thread_count(run) == 2);
		CU_ASSERT(run->wall_ns == 203);
		run_free(run);
	}
}

static void counted_calls_stay_exact(void)
{
	for (int packets = 0; packets <= 3; packets++) {
		struct synthetic *trace = summed_trace(0);
		struct consumer consumer = { .takes_sums = true };

		synthetic_stream(trace, "@0 main{ counting=0 main>leaf=100 work=9 @50 *leaf{ "
					"sample=1 | @60 } main>leaf=20 | main>leaf=3 main>leaf=4!");
		add_up_packets(trace, 0, MIN(packets, 2));

		struct run *run = synthetic_read(trace, NULL, &consumer);

		CU_ASSERT(run->complete && run->calls == 128 && run->counted_calls == 127);
		CU_ASSERT(run->samples == 1);
		run_free(run);
		synthetic_free(trace);
	}
}

static void late_counts_stay_under_their_callers(void)
{
	struct synthetic *trace = summed_trace(0);

	synthetic_stream(trace, "@0 main{ counting=0 @10 walk{ work=9 @30 } | @40 walk>leaf=9 }");
	add_up_packets(trace, 0, 1);
	run_free(check_sums(trace, "main{ walk{ leaf{ }0/0 leaf{ }0/0 }20/20 }40/20"));
}

static void the_cost_is_taken_out_unless_times_are_raw(void)
{
	for (int raw = 0; raw < 2; raw++) {
		struct synthetic *trace = summed_trace(0);
		struct transcript transcript = transcript_new();
		struct run *run = run_new();
		struct error error;

		synthetic_stream(trace, "@0 cost=4,10 | @10 main{ @30 leaf{ @50 } @100 }");
		add_up_packets(trace, 0, 1);
		transcript.consumer.takes_sums = true;
		run->raw = raw;
		CU_ASSERT(read_as_commands_do(run, (const char *[]){ trace->path, NULL }, NULL,
					      &transcript.consumer, &error) == 0);
		CU_ASSERT(transcript_is(&transcript, raw ? "main{ leaf{ }20/20 }90/70"
							 : "main{ leaf{ }16/16 }76/60"));
		run_free(run);
		synthetic_free(trace);
	}
}

static void a_free_may_be_added_up_before_its_allocation(void)
{
	for (uint32_t first = 0; first < 2; first++) {
		struct synthetic *trace = summed_trace(MODE_MEMORY);

		synthetic_stream(trace, "@0 alloc=1,1 make{ alloc=2,10 alloc=3,100 } free=9,5");
		synthetic_stream(trace, "@0 thread=7 drop{ free=2,10 }");
		add_up(trace, first);

		struct run *run = check_sums(trace, first ? "drop{ }0/0 make{ }0/0"
							  : "make{ }0/0 drop{ }0/0");

		CU_ASSERT(run->allocated.bytes == 111 && run->freed.bytes == 15);
		CU_ASSERT(run->leaked.bytes == 101);
		run_free(run);
	}
}

static void changes_wait_until_all_threads_are_known(void)
{
	struct synthetic *trace = summed_trace(MODE_MEMORY);

	synthetic_stream(trace, "@0 make{ @1 alloc=1,10 @5 alloc=2,100 }");
	synthetic_stream(trace, "@0 thread=7 drop{ @3 free=1,10 }");
	add_up_until(trace, 0, trace->process.begin_ticks + 2);

	struct run *run = check_sums(trace, "make{ }5/5 drop{ }3/3");

	CU_ASSERT(run->peak.bytes == 100 && run->leaked.bytes == 100 && run->allocated.blocks == 2);
	run_free(run);
}

static void open_blocks_are_found_after_others_have_gone(void)
{
	struct open_blocks blocks = { 0 };
	uint32_t path = 0, wrong = 0;

	for (uint32_t i = 0; i < 5000; i++)
		wrong += open_blocks_match(&blocks, (uint64_t)i * i, i, &path);
	for (uint32_t step = 0, i = 0; step < 5000; step++, i = (i + 7) % 5000)
		wrong += !open_blocks_match(&blocks, (uint64_t)i * i, BLOCK_RELEASED, &path) ||
			 path != i;
	CU_ASSERT(wrong == 0 && blocks.count == 0);
	free(blocks.slots);
}

static void a_missing_stream_is_a_loss_until_it_is_done(void)
{
	for (int packets = 1; packets <= 2; packets++) {
		struct synthetic *trace = summed_trace(0);
		g_autofree char *path = stream_path(trace, 0);

		synthetic_stream(trace, "@0 main{ @10 leaf{ | @20 } }");
		add_up_packets(trace, 0, packets);
		CU_ASSERT(unlink(path) == 0);

		struct run *run = check_sums(trace, packets == 1 ? "main{ leaf{ }0/0 }10/10"
								 : "main{ leaf{ }10/10 }20/10");

		CU_ASSERT(run->complete == (packets == 2));
		run_free(run);
	}
}

static void a_summary_that_is_damaged_or_missing_is_a_loss(void)
{
	for (int is_missing = 0; is_missing < 2; is_missing++) {
		struct synthetic *trace = summed_trace(0);
		g_autofree char *stream = stream_path(trace, 0), *summary = summary_path(trace);

		synthetic_stream(trace, "@0 main{ @10 }");
		add_up(trace, 0);
		CU_ASSERT(unlink(stream) == 0);
		CU_ASSERT((is_missing ? unlink(summary) : truncate(summary, 40)) == 0);

		struct run *run = check_sums(trace, "");

		CU_ASSERT(!run->complete &&
			  strstr(run->warnings[0], is_missing ? "are missing" : "is damaged"));
		run_free(run);
	}
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(it_does_not_matter_how_far_the_observer_came),
	UNIT_TEST(counted_calls_stay_exact),
	UNIT_TEST(late_counts_stay_under_their_callers),
	UNIT_TEST(the_cost_is_taken_out_unless_times_are_raw),
	UNIT_TEST(a_free_may_be_added_up_before_its_allocation),
	UNIT_TEST(changes_wait_until_all_threads_are_known),
	UNIT_TEST(open_blocks_are_found_after_others_have_gone),
	UNIT_TEST(a_missing_stream_is_a_loss_until_it_is_done),
	UNIT_TEST(a_summary_that_is_damaged_or_missing_is_a_loss),
	CU_TEST_INFO_NULL,
};
