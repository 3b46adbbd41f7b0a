/*
 * Stream files, through the decoder, the tracker and the filters to the report or the page. The
 * first byte chooses the options. The rest is more records for a valid stream, or changes to its
 * bytes and to those of its counter file.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "common/format/counter_format.h"
#include "converters/streams/stream.h"
#include "converters/writers/html/page.h"
#include "converters/writers/report/report.h"
#include "tests/unit/support/path_sums.h"
#include "tests/unit/support/synthetic.h"
#include "tests/unit/support/transcript.h"

enum {
	CHANGES_BYTES = 1 << 0,
	FILTERED = 1 << 1,
	CHECKED = 1 << 2,
	FIRST_CHOICE_BIT = 3,
	SKIMMING_CHOICE = 31
};

static struct synthetic *trace;
static GString *valid_stream, *valid_counters;

static char *path_of(const char *name)
{
	return g_build_filename(trace->recording, name, NULL);
}

static GString *load(const char *name)
{
	g_autofree char *path = path_of(name);
	g_autofree char *bytes = NULL;
	size_t size = 0;

	g_file_get_contents(path, &bytes, &size, NULL);
	return g_string_new_len(bytes, size);
}

static void remove_trace(void)
{
	synthetic_free(trace);
}

static void make_trace(void)
{
	trace = synthetic_new();
	atexit(remove_trace);
	trace->mode.flags = MODE_MEMORY;
	trace->process.cost.inside = 2500;
	trace->process.cost.total = 7000;
	synthetic_declare(trace, "c",
			  &(struct function){ .groups = "g,h", .caption_template = "#{s}" });
	synthetic_stream(
		trace,
		"a{ alloc=1,8 @5 b:3{ free=1,8 executed=3 @20 +b{ c(x){ ^a @30 } "
		"}? } | pause=2 cost=1,4 @40000 ~b{ }~ end "
		"thread=7 extension=9,0 a{ extension=1,5 @40010 b:3{ counting=1 "
		"@40100 work=20 *d{ *+d{ *e{ sample=3 @40120 pause=5 } } b{ @40300 work=70000 } } "
		"@95000 sample=0,50 b>d=9 d>e=7,3 d>+d=2 >e=1 e>d=4! work=3 *d{");
	valid_stream = load(TRACE_STREAM_PREFIX "0");
	valid_counters = load(COUNTER_FILE_PREFIX "0");
}

/* The packet at `offset`, if it lies within the file. */
static struct trace_packet *packet_at(const GString *file, size_t offset)
{
	if (offset + sizeof(struct trace_packet) > file->len)
		return NULL;

	struct trace_packet *packet = (struct trace_packet *)(file->str + offset);

	return packet->packet_bits >= 8 && packet->content_bits / 8 >= sizeof *packet &&
			       offset + packet->content_bits / 8 <= file->len
		       ? packet
		       : NULL;
}

static void add_records(GString *file, const uint8_t *records, size_t size)
{
	size_t offset = packet_at(file, 0)->packet_bits / 8;
	struct trace_packet *last = packet_at(file, offset);

	g_string_truncate(file, offset + last->content_bits / 8);
	last->packet_bits = last->content_bits += size * 8;
	g_string_append_len(file, (const char *)records, size);
}

static void change_bytes(GString *stream, GString *counters, const uint8_t *data, size_t size)
{
	for (size_t i = 0; i + 3 <= size; i += 3) {
		size_t at = (data[i] | data[i + 1] << 8) % (stream->len + counters->len);

		*(at < stream->len ? &stream->str[at] : &counters->str[at - stream->len]) =
			data[i + 2];
	}
	g_string_truncate(counters, size % 3 ? data[size - 1] : counters->len);
}

static void write_files(int descriptor, unsigned options, const uint8_t *data, size_t size)
{
	g_autoptr(GString) file = g_string_new_len(valid_stream->str, valid_stream->len);
	g_autoptr(GString) counters = g_string_new_len(valid_counters->str, valid_counters->len);
	g_autofree char *path = path_of(COUNTER_FILE_PREFIX "0");
	struct trace_packet *packet;

	if (options & CHANGES_BYTES)
		change_bytes(file, counters, data, size);
	else
		add_records(file, data, size);
	for (size_t at = 0; (packet = packet_at(file, at)); at += packet->packet_bits / 8)
		packet->checksum = trace_packet_checksum(packet);
	if (write(descriptor, file->str, file->len) < 0 ||
	    !g_file_set_contents_full(path, counters->str, counters->len, G_FILE_SET_CONTENTS_NONE,
				      0600, NULL))
		abort();
}

static void read_stream(int descriptor, unsigned options, struct run *run,
			struct consumer *consumer)
{
	static uint8_t buffer[TRACE_MAX_PACKET_BYTES];
	const struct filter filter = { .depth = 6,
				       .min_duration_ns = 3,
				       .has_range = true,
				       .range_begin_ns = 25,
				       .range_end_ns = 90000 };
	struct consumer *filtering = filter_open(&filter, consumer);
	struct consumer *first = options & FILTERED ? filtering : consumer;
	struct decoder *decoder =
		decoder_new(run, run_add_trace(run, "fuzz"), first,
			    (struct decoder_options){ TRACE_FORMAT_VERSION,
						      .skims = options >> FIRST_CHOICE_BIT ==
							       SKIMMING_CHOICE });
	struct stream_reader stream = { .descriptor = descriptor,
					.packet = (struct trace_packet *)buffer };

	stream_decode(&stream, decoder, run, first);
	if (!stream.has_fault)
		decoder_take_last_counts(decoder, trace->recording, 0);
	decoder_finish(decoder, 0);
	filter_close(filtering);
	run_finish(run);
}

static void write_page(FILE *out, int descriptor, unsigned options, struct run *run)
{
	enum {
		MAX_DEPTH = 4,
		MAX_CALLS = 3
	};
	struct overview *overview = overview_new(run, MAX_DEPTH, false);
	struct run *again = run_new();

	read_stream(descriptor, options, run, &overview->fanout.consumer);
	overview_finish(overview, MAX_CALLS);

	struct tracks *tracks = tracks_new(overview->plan, MAX_DEPTH);

	read_stream(descriptor, options, again, &tracks->consumer);
	tracks_finish(tracks, again);
	page_write(out,
		   &(struct page){ .overview = overview, .tracks = tracks, .tracks_run = again });
	tracks_free(tracks);
	run_free(again);
	overview_free(overview);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!size)
		return 0;

	unsigned choice = data[0] >> FIRST_CHOICE_BIT;
	int descriptor = memfd_create("stream", 0);
	struct run *run = run_new();
	FILE *nowhere = fopencookie(NULL, "w", (cookie_io_functions_t){ 0 });

	if (!trace)
		make_trace();
	write_files(descriptor, data[0], data + 1, size - 1);
	if (data[0] & CHECKED && choice % 2) {
		struct path_sums sums = path_sums_new();

		read_stream(descriptor, data[0], run, &sums.consumer);
		path_sums_clear(&sums);
	} else if (data[0] & CHECKED && choice % 4) {
		write_page(nowhere, descriptor, data[0], run);
	} else if (data[0] & CHECKED) {
		struct transcript transcript = transcript_new();

		read_stream(descriptor, data[0], run, &transcript.consumer);
		g_string_free(transcript.text, TRUE);
	} else {
		struct profile *profile = profile_new(choice % (BY_THREAD + 1));
		struct report_options options = { .format = choice / (BY_THREAD + 1) % 3 };
		struct error error;

		read_stream(descriptor, data[0], run, &profile->consumer);
		profile_finish(profile, run);
		report_write(nowhere, profile, run, &options, &error);
		profile_free(profile);
	}
	fclose(nowhere);
	run_free(run);
	close(descriptor);
	return 0;
}
