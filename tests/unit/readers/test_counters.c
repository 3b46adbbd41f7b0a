/* From counters and their files to exact counts and arcs. */
#include <stdio.h>
#include <unistd.h>

#include "common/format/counter_format.h"
#include "tests/unit/support/path_sums.h"
#include "tests/unit/support/synthetic.h"
#include "tests/unit/support/transcript.h"
#include "tests/unit/support/unit.h"

/* Frees the trace. `warning` is a part of its only warning, or NULL if it must have none. */
static bool adds_up_to(struct synthetic *trace, const char *expected, const char *warning)
{
	struct path_sums sums = path_sums_new();
	struct run *run = synthetic_read(trace, NULL, &sums.consumer);
	bool is_right = path_sums_are(&sums, expected) && run->warning_count == !!warning &&
			(!warning || strstr(run->warnings[0], warning));

	for (uint32_t i = 0; !is_right && i < run->warning_count; i++)
		fprintf(stderr, "warning: %s\n", run->warnings[i]);
	path_sums_clear(&sums);
	run_free(run);
	synthetic_free(trace);
	return is_right;
}

static struct synthetic *trace_of(const char *script)
{
	struct synthetic *trace = synthetic_new();

	synthetic_stream(trace, script);
	return trace;
}

static bool counts_as(const char *script, const char *expected)
{
	return adds_up_to(trace_of(script), expected, NULL);
}

static void counts_are_differences_of_values(void)
{
	CU_ASSERT(counts_as("main{ counting=0 work=9 main>f=5,70 main>f=2 main>f:3=1 f>g=4 } "
			    "counting=off",
			    "main 1 0, main/f 8 0, main/f/g 4 0"));
	CU_ASSERT(counts_as("counting=0 work=3 >f=3 sample=0 f>g=5000000000",
			    "f 3 0, f/g 5000000000 0"));
}

static void a_split_part_is_no_call_of_its_caller(void)
{
	CU_ASSERT(counts_as("f{ counting=0 work=9 f>+f=5 f>g=1 g>+f=2 }",
			    "f 1 0, f/g 1 0, f/g/f 2 0"));
}

static void callers_without_samples_hang_under_true_arcs(void)
{
	CU_ASSERT(counts_as("main{ counting=0 work=9 c>a=1 b>c=2 a>b=3 a>a=7 main>a=4 }",
			    "main 1 0, main/a 4 0, main/a/a 7 0, main/a/b 3 0, main/a/b/c 2 0, "
			    "main/a/b/c/a 1 0"));
	/* The call of `a` was counted before this stream, whose older ones are gone. */
	CU_ASSERT(counts_as("main{ counting=0 work=9 a>b=3 }", "a 0 0, a/b 3 0, main 1 0"));
}

static void counts_follow_the_work_of_the_callers_paths(void)
{
	CU_ASSERT(counts_as("counting=0 a{ t{ work=30 } } b{ t{ work=10 } } c{ t{ } } t>f=20 f>g=8",
			    "a 1 0, a/t 1 0, a/t/f 15 0, a/t/f/g 6 0, b 1 0, b/t 1 0, b/t/f 5 0, "
			    "b/t/f/g 2 0, c 1 0, c/t 1 0"));
}

static void each_piece_was_a_call_on_its_path(void)
{
	CU_ASSERT(counts_as("counting=0 a{ t{ work=1 *f{ u{ } } work=1 *f{ u{ } } } } "
			    "b{ t{ work=1 *g{ u{ } } } } t>f=2 t>g=1",
			    "a 1 0, a/t 1 0, a/t/f 2 0, a/t/f/u 2 0, b 1 0, b/t 1 0, b/t/g 1 0, "
			    "b/t/g/u 1 0"));
}

static void threads_of_one_stream_have_their_own_counts(void)
{
	struct path_sums sums = path_sums_new();
	struct run *run = synthetic_play("a{ counting=0 work=5 a>f=5 } end "
					 "thread=7 a{ work=2 a>f=2 } end",
					 &sums.consumer);

	CU_ASSERT(path_sums_are(&sums, "a 2 0, a/f 7 0"));
	CU_ASSERT(run->threads[0]->calls == 6 && run->threads[0]->counted_calls == 5);
	CU_ASSERT(run->threads[1]->calls == 3 && run->threads[1]->counted_calls == 2);
	path_sums_clear(&sums);
	run_free(run);
}

static void a_chain_defines_its_counters_anew(void)
{
	struct synthetic *trace = synthetic_new();

	trace->mode.flags = MODE_LAST;
	synthetic_stream(trace, "main{ counting=0 work=5 main>f=5 *f{ @10 counting=off");
	trace->mode = (struct trace_mode){ MODE_LAST, .previous_stream = 0, .open_calls = 2 };
	synthetic_stream(trace, "@10 ~main{ ~f{ counting=0 work=3 f>g=3 @15 } main>f=1,5 }");
	CU_ASSERT(adds_up_to(trace, "main 1 0, main/f 6 15, main/f/g 3 0", NULL));
}

static void other_consumers_get_pieces_and_totals(void)
{
	struct transcript transcript = transcript_new();
	struct run *run = synthetic_play("main{ counting=2 @50 work=10 *f{ sample=1 @60 } "
					 "main>f=10 main>+main=4 }",
					 &transcript.consumer);

	CU_ASSERT(transcript_is(&transcript, "main{ ~f{ }10/10 }40/30"));
	CU_ASSERT(run->calls == 11 && run->counted_calls == 10 && run->samples == 1);
	CU_ASSERT(run->functions[1]->counted_calls == 10 && run->probe_ns == 20);
	run_free(run);
}

#define KILLED "main{ counting=0 work=1 main>f=1 t{ main>f=4! t>g=2!"
#define WITHOUT_FILE "main 1 0, main/f 1 0, main/t 1 0"

static char *counter_path(const struct synthetic *trace)
{
	return g_build_filename(trace->recording, COUNTER_FILE_PREFIX "0", NULL);
}

static struct synthetic *killed_and_changed(long offset, uint64_t value, size_t size)
{
	struct synthetic *trace = trace_of(KILLED);
	g_autofree char *path = counter_path(trace);
	FILE *file = fopen(path, "r+");

	g_assert_true(file && !fseek(file, offset, SEEK_SET) && fwrite(&value, size, 1, file));
	fclose(file);
	return trace;
}

static void the_file_has_the_last_counts(void)
{
	const long first_value = sizeof(struct counter_file_header) + sizeof(uint64_t);

	CU_ASSERT(counts_as(KILLED, "main 1 0, main/f 5 0, main/t 1 0, main/t/g 2 0"));
	CU_ASSERT(adds_up_to(killed_and_changed(offsetof(struct counter_file_header, count), 0, 8),
			     WITHOUT_FILE, NULL));
	/* A snapshot copies the file before the stream. */
	CU_ASSERT(adds_up_to(killed_and_changed(first_value, 0, 8), WITHOUT_FILE ", main/t/g 2 0",
			     NULL));
	CU_ASSERT(adds_up_to(killed_and_changed(first_value, UINT64_MAX, 8), WITHOUT_FILE,
			     "it is damaged"));
}

static void a_lost_file_is_reported(void)
{
	struct synthetic *missing = trace_of(KILLED), *short_one = trace_of(KILLED);
	g_autofree char *missing_path = counter_path(missing);
	g_autofree char *short_path = counter_path(short_one);

	CU_ASSERT(unlink(missing_path) == 0);
	CU_ASSERT(truncate(short_path, sizeof(struct counter_file_header) + 20) == 0);
	CU_ASSERT(adds_up_to(missing, WITHOUT_FILE, "the last counted calls are missing"));
	CU_ASSERT(adds_up_to(short_one, WITHOUT_FILE, "it is damaged"));
	CU_ASSERT(adds_up_to(killed_and_changed(offsetof(struct counter_file_header, magic), 0, 1),
			     WITHOUT_FILE, "it is damaged"));
}

static void a_missing_sampler_is_reported(void)
{
	CU_ASSERT(adds_up_to(trace_of("counting=0 work=1 >f=90000000"), "f 90000000 0",
			     "there are no samples"));
}

static void impossible_records_are_damage(void)
{
	static const char *const cases[][2] = {
		{ "a{ a>f=1", "a counter lies outside its file" },
		{ "a{ counting=0 a>f=0 counting=off a>f=1", "a count is of an unknown counter" },
		{ "a{ counting=0 a>f=18446744073709551615,9", "a count is out of range" },
		{ "a{ counting=0 a>f=900000000000000000", "a count is out of range" },
		{ "a{ counting=0 sample=1", "a sample is damaged" },
		{ "a{ counting=0 sample=0,0", "a sample is damaged" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		CU_ASSERT(adds_up_to(trace_of(cases[i][0]), "a 1 0", cases[i][1]));
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(counts_are_differences_of_values),
	UNIT_TEST(a_split_part_is_no_call_of_its_caller),
	UNIT_TEST(callers_without_samples_hang_under_true_arcs),
	UNIT_TEST(counts_follow_the_work_of_the_callers_paths),
	UNIT_TEST(each_piece_was_a_call_on_its_path),
	UNIT_TEST(threads_of_one_stream_have_their_own_counts),
	UNIT_TEST(a_chain_defines_its_counters_anew),
	UNIT_TEST(other_consumers_get_pieces_and_totals),
	UNIT_TEST(the_file_has_the_last_counts),
	UNIT_TEST(a_lost_file_is_reported),
	UNIT_TEST(a_missing_sampler_is_reported),
	UNIT_TEST(impossible_records_are_damage),
	CU_TEST_INFO_NULL,
};
