/* Damaged traces give what is valid and say what is missing, or are refused with the cause. */
#include <sys/stat.h>
#include <unistd.h>

#include "converters/readers/traces.h"
#include "tests/unit/support/synthetic.h"
#include "tests/unit/support/transcript.h"
#include "tests/unit/support/unit.h"

#define STREAM TRACE_STREAM_PREFIX "0"

static const char three_packets[] = "a{ @1 b{ @2 } | c{ @4 } | d{ @8 } }";

struct outcome {
	bool refused;
	bool complete;
	char said[2048]; /* the error, or the warnings */
	char calls[1024];
};

static struct outcome read_trace(const struct synthetic *trace)
{
	struct transcript transcript = transcript_new();
	struct run *run = run_new();
	struct outcome outcome = { 0 };
	struct error error;

	outcome.refused = traces_read(run, (const char *[]){ trace->path, NULL }, NULL,
				      &transcript.consumer, &error) < 0;
	outcome.complete = run->complete && !outcome.refused;
	if (outcome.refused)
		g_strlcpy(outcome.said, error.message, sizeof outcome.said);
	for (uint32_t i = 0; !outcome.refused && i < run->warning_count; i++)
		g_strlcat(outcome.said, run->warnings[i], sizeof outcome.said);
	g_strlcpy(outcome.calls, g_strchomp(transcript.text->str), sizeof outcome.calls);
	g_string_free(transcript.text, TRUE);
	run_free(run);
	return outcome;
}

/* Frees the trace. `calls` is NULL if it must be refused. */
static bool is_incomplete(struct synthetic *trace, const char *reason, const char *calls)
{
	struct outcome outcome = read_trace(trace);
	bool right = !outcome.complete && strstr(outcome.said, reason) &&
		     (calls ? !outcome.refused && !strcmp(outcome.calls, calls) : outcome.refused);

	if (!right)
		fprintf(stderr, "\nsaid: %s\ncalls: %s\n", outcome.said, outcome.calls);
	synthetic_free(trace);
	return right;
}

static struct synthetic *trace_of(const char *script)
{
	struct synthetic *trace = synthetic_new();

	synthetic_stream(trace, script);
	return trace;
}

static char *path_of(const struct synthetic *trace, const char *name)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof path, "%s/%s", trace->recording, name);
	return path;
}

static GString *load(const struct synthetic *trace, const char *name)
{
	g_autofree char *bytes = NULL;
	size_t size = 0;

	CU_ASSERT(g_file_get_contents(path_of(trace, name), &bytes, &size, NULL));
	return g_string_new_len(bytes, size);
}

static void store(const struct synthetic *trace, const char *name, const char *bytes, size_t size)
{
	unlink(path_of(trace, name));
	CU_ASSERT(g_file_set_contents_full(path_of(trace, name), bytes, size,
					   G_FILE_SET_CONTENTS_NONE, 0666, NULL));
}

static struct trace_packet *second_packet(const GString *file)
{
	return (struct trace_packet *)(file->str +
				       ((struct trace_packet *)file->str)->packet_bits / 8);
}

static struct synthetic *with_second_packet(size_t offset, uint8_t byte)
{
	struct synthetic *trace = trace_of(three_packets);
	g_autoptr(GString) file = load(trace, STREAM);

	((uint8_t *)second_packet(file))[offset] = byte;
	store(trace, STREAM, file->str, file->len);
	return trace;
}

static void reading_stops_at_the_first_damage(void)
{
	const char *first = "a{ b{ }1/1 }!2/1";

	CU_ASSERT(is_incomplete(with_second_packet(sizeof(struct trace_packet) + 9, 'x'),
				STREAM ": a packet's checksum is wrong; up to ", first));
	CU_ASSERT(is_incomplete(with_second_packet(0, 0), "header is damaged", first));
	CU_ASSERT(is_incomplete(with_second_packet(offsetof(struct trace_packet, sequence), 2),
				"missing or out of order", first));
	CU_ASSERT(is_incomplete(with_second_packet(offsetof(struct trace_packet, stream), 1),
				"belongs to stream 1", first));
	CU_ASSERT(
		is_incomplete(with_second_packet(offsetof(struct trace_packet, state), PACKET_OPEN),
			      "records follow the last packet", "a{ b{ }1/1 c{ }2/2 }!4/1"));
	CU_ASSERT(is_incomplete(trace_of("a{ @1 } } b{ }"), "did not begin", "a{ }1/1"));
	CU_ASSERT(is_incomplete(trace_of("@90000 a{ @1 }"), "time goes back", "a{ }!0/0"));
}

static void missing_streams_are_noticed(void)
{
	for (int emptied = 0; emptied < 2; emptied++) {
		struct synthetic *trace = trace_of("a{ @1 }");

		synthetic_stream(trace, "thread=2 b{ @2 }");
		unlink(path_of(trace, STREAM));
		if (emptied)
			store(trace, STREAM, "", 0);
		CU_ASSERT(is_incomplete(trace, "1 of 2 stream files are missing", "b{ }2/2"));
	}

	struct synthetic *trace = trace_of("a{ @1 }");

	unlink(path_of(trace, STREAM));
	mkfifo(path_of(trace, STREAM), 0666);
	CU_ASSERT(is_incomplete(trace, "1 of 1 stream files are missing", ""));
}

static void a_stopped_thread_does_not_run_to_its_process_s_end(void)
{
	struct synthetic *trace = synthetic_new();

	trace->last_state = PACKET_STOPPED;
	trace->status.losses = LOSS_MAX_SIZE;
	synthetic_stream(trace, "a{ @5 b{");
	synthetic_note(trace, &(struct trace_note){ .kind = NOTE_PROCESS_BEGIN, .pid = 100 });
	synthetic_note(trace,
		       &(struct trace_note){ .kind = NOTE_PROCESS_END, .pid = 100, .ticks = 90 });
	CU_ASSERT(is_incomplete(trace, "--max-size", "a{ b{ }!0/0 }!5/5"));
}

static struct synthetic *chain(void)
{
	static const char *const scripts[] = { "main{ @1 a{", "@5 ~main{ ~a{ @6 } b{",
					       "@9 ~main{ ~b{ @10 } }" };
	struct synthetic *trace = synthetic_new();

	for (uint32_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
		trace->mode =
			(struct trace_mode){ MODE_LAST, i ? i - 1 : TRACE_NO_STREAM, i ? 2 : 0 };
		synthetic_stream(trace, scripts[i]);
	}
	return trace;
}

static void a_chain_is_joined_as_far_as_it_is_there(void)
{
	struct synthetic *trace = chain();
	struct outcome whole = read_trace(trace);

	CU_ASSERT(whole.complete && !strcmp(whole.calls, "main{ a{ }5/5 b{ }4/4 }10/1"));
	unlink(path_of(trace, STREAM));
	CU_ASSERT(is_incomplete(trace, "--last has dropped", "~main{ ~a{ }1/1 b{ }4/4 }5/0"));
	trace = chain();
	CU_ASSERT_EQUAL(truncate(path_of(trace, TRACE_STREAM_PREFIX "1"), 10), 0);
	CU_ASSERT(is_incomplete(trace, "cut short", "main{ a{ }!0/0 }!1/1 ~main{ ~b{ }1/1 }1/0"));
}

static void side_files(void)
{
	static const char newer[] = TRACE_METADATA_TRACER TRACE_METADATA_VERSION "3;";
	struct synthetic *trace = trace_of("a{ @1 }");

	store(trace, TRACE_METADATA_FILE, newer, strlen(newer));
	CU_ASSERT(is_incomplete(trace, "trace format 3, which is newer", NULL));

	trace = trace_of("a{ @1 }");
	unlink(path_of(trace, TRACE_STATUS_FILE));
	CU_ASSERT(is_incomplete(trace, ".status (No such file", "a{ }1/1"));

	trace = trace_of("a{ @1 }");
	unlink(path_of(trace, TRACE_METADATA_FILE));
	CU_ASSERT(read_trace(trace).complete &&
		  strstr(read_trace(trace).said, "metadata is missing"));
	store(trace, TRACE_STATUS_FILE, "", 0);
	CU_ASSERT(is_incomplete(trace, "nor the metadata", NULL));
}

static struct synthetic *marked_as_disk_full(struct synthetic *trace)
{
	store(trace, "../" TRACE_DISK_FULL_FILE, "", 0);
	return trace;
}

static void a_full_disk_explains_missing_calls_but_hides_no_other_error(void)
{
	static const char newer[] = TRACE_METADATA_TRACER TRACE_METADATA_VERSION "3;";
	struct synthetic *trace = marked_as_disk_full(trace_of("a{ @1 }"));

	CU_ASSERT(is_incomplete(trace, "interrupted: the disk was full (free", "a{ }1/1"));

	trace = marked_as_disk_full(trace_of("a{ @1 }"));
	store(trace, TRACE_METADATA_FILE, newer, strlen(newer));
	CU_ASSERT(is_incomplete(trace, "trace format 3, which is newer", NULL));

	/* An empty metadata file is all that LTTng may have had room for. */
	trace = marked_as_disk_full(synthetic_new());
	unlink(path_of(trace, TRACE_STATUS_FILE));
	store(trace, TRACE_METADATA_FILE, "", 0);
	CU_ASSERT(is_incomplete(trace, "no calls that can be read: the disk was full", NULL));
}

static void overlong_names_are_refused(void)
{
	g_autofree char *name = g_strnfill(TRACE_MAX_STRING_BYTES, 'x');
	struct synthetic *trace = synthetic_new();

	synthetic_declare(trace, "b", &(struct function){ .alias = name });
	synthetic_stream(trace, "a{ @1 } b{ }");
	CU_ASSERT(is_incomplete(trace, "a name is too long", "a{ }1/1"));
}

static void spoil(GRand *random, GString *file)
{
	size_t at = g_rand_int_range(random, 0, file->len);
	size_t size = g_rand_int_range(random, 1, MIN(file->len - at, 64) + 1);

	switch (g_rand_int_range(random, 0, 4)) {
	case 0:
		g_string_truncate(file, at);
		break;
	case 1:
		memset(file->str + at, 0, size);
		break;
	case 2:
		g_string_erase(file, at, size);
		break;
	default:
		file->str[at] ^= 1 << g_rand_int_range(random, 0, 8);
	}
}

/* Whatever happens to a finished trace, it is never both wrong and said to be complete. */
static void random_damage_is_never_silent(void)
{
	static const char *const names[] = { STREAM, STREAM, TRACE_STATUS_FILE,
					     TRACE_METADATA_FILE };
	g_autoptr(GRand) random = g_rand_new_with_seed(3);
	struct synthetic *trace = trace_of(three_packets);
	int noticed = 0;

	synthetic_note(trace, &(struct trace_note){ .kind = NOTE_PROCESS_BEGIN, .pid = 100 });

	struct outcome valid = read_trace(trace);

	for (int round = 0; round < 2000; round++) {
		const char *name = names[round % G_N_ELEMENTS(names)];
		g_autoptr(GString) original = load(trace, name);
		g_autoptr(GString) spoiled = load(trace, name);

		spoil(random, spoiled);
		store(trace, name, spoiled->str, spoiled->len);

		struct outcome outcome = read_trace(trace);

		CU_ASSERT(outcome.complete ? !strcmp(outcome.calls, valid.calls) : *outcome.said);
		noticed += !outcome.complete;
		store(trace, name, original->str, original->len);
	}
	CU_ASSERT(valid.complete && noticed > 800);
	synthetic_free(trace);
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(reading_stops_at_the_first_damage),
	UNIT_TEST(missing_streams_are_noticed),
	UNIT_TEST(a_stopped_thread_does_not_run_to_its_process_s_end),
	UNIT_TEST(a_chain_is_joined_as_far_as_it_is_there),
	UNIT_TEST(side_files),
	UNIT_TEST(a_full_disk_explains_missing_calls_but_hides_no_other_error),
	UNIT_TEST(overlong_names_are_refused),
	UNIT_TEST(random_damage_is_never_silent),
	CU_TEST_INFO_NULL,
};
