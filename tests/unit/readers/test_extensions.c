/* Extension records reach the consumers that ask for them, and change nothing for the others. */
#include <inttypes.h>

#include "tests/unit/support/synthetic.h"
#include "tests/unit/support/transcript.h"
#include "tests/unit/support/unit.h"

static void write_extension(struct consumer *self, struct thread *thread,
			    const struct extension *extension)
{
	bool is_intact = true;

	(void)thread;
	for (uint32_t i = 0; i < extension->size; i++)
		is_intact &= extension->bytes[i] == (uint8_t)i;
	CU_ASSERT(is_intact);
	g_string_append_printf(((struct transcript *)self)->text, "<%u,%u@%" PRIu64 " in %u> ",
			       extension->kind, extension->size, extension->time_ns,
			       extension->depth);
}

/* Frees the trace. */
static bool reads_as(struct synthetic *trace, const struct filter *filter, bool is_complete,
		     const char *expected)
{
	struct transcript transcript = transcript_new();

	transcript.consumer.extension = write_extension;

	struct run *run = synthetic_read(trace, filter, &transcript.consumer);

	CU_ASSERT_EQUAL(run->complete, is_complete);
	run_free(run);
	synthetic_free(trace);
	return transcript_is(&transcript, expected);
}

static struct synthetic *trace_of(const char *script)
{
	struct synthetic *trace = synthetic_new();

	synthetic_stream(trace, script);
	return trace;
}

static void an_extension_has_its_bytes_time_and_depth(void)
{
	CU_ASSERT(reads_as(trace_of("extension=1,0 a{ @2 b{ extension=65535,65535 @3 } | @90000 "
				    "extension=70,300 }"),
			   NULL, true,
			   "<1,0@0 in 0> a{ b{ <65535,65535@2 in 2> }1/1 <70,300@90000 in 1> "
			   "}90000/89999"));
}

static void extensions_change_no_corrected_time(void)
{
	static const char *const scripts[] = {
		"cost=4,10 a{ @20 b{ @50 } @90 pause=15 }",
		"cost=4,10 a{ @7 extension=900,1 @20 b{ extension=0,0 @50 } @80 extension=2,9 @90 "
		"pause=15 }",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
		struct transcript transcript = transcript_new();
		struct run *run = synthetic_play(scripts[i], &transcript.consumer);

		CU_ASSERT(run->complete && !run->warning_count);
		CU_ASSERT(transcript_is(&transcript, "a{ b{ }26/26 }61/35"));
		run_free(run);
	}
}

static void the_filter_passes_extensions_on(void)
{
	static const char script[] = "a{ b{ @1 extension=75,1 @2 } @6 extension=76,1 @8 }";

	CU_ASSERT(reads_as(trace_of(script), &(struct filter){ .depth = 1 }, true,
			   "a{ <75,1@1 in 1> <76,1@6 in 1> }8/8"));
	CU_ASSERT(reads_as(trace_of(script),
			   &(struct filter){ .has_range = true, .range_end_ns = 4 }, true,
			   "a{ b{ <75,1@1 in 2> }2/2 }~4/2"));
}

static void damaged_captions_and_results_change_nothing(void)
{
	CU_ASSERT(reads_as(
		trace_of("extension=7,2000 a{ extension=7,0 extension=7,300 extension=7,1026 "
			 "extension=8,3 extension=8,2000 @2 }"),
		NULL, true, "a{ }2/2"));
}

static void format_1_has_no_extensions(void)
{
	struct synthetic *trace = trace_of("a{ @1 } extension=1,0 b{ }");
	g_autofree char *path = g_build_filename(trace->recording, TRACE_METADATA_FILE, NULL);

	CU_ASSERT(g_file_set_contents(path, TRACE_METADATA_TRACER TRACE_METADATA_VERSION "1;", -1,
				      NULL));
	CU_ASSERT(reads_as(trace, NULL, false, "a{ }1/1"));
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(an_extension_has_its_bytes_time_and_depth),
	UNIT_TEST(extensions_change_no_corrected_time),
	UNIT_TEST(the_filter_passes_extensions_on),
	UNIT_TEST(damaged_captions_and_results_change_nothing),
	UNIT_TEST(format_1_has_no_extensions),
	CU_TEST_INFO_NULL,
};
