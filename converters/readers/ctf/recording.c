#include "converters/readers/ctf/recording.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "common/base/units.h"
#include "common/format/clock.h"
#include "common/format/counter_format.h"
#include "common/format/record.h"
#include "common/format/writer_list.h"
#include "converters/model/schedule.h"
#include "converters/readers/ctf/chains.h"
#include "converters/readers/ctf/dividing.h"
#include "converters/readers/ctf/folder.h"
#include "converters/readers/ctf/sampler_state.h"
#include "converters/readers/ctf/summaries.h"

enum {
	MAX_METADATA_BYTES = 1 << 16,
	MAX_STATUS_BYTES = 1 << 28
};

uint64_t metadata_version(const char *text, size_t size)
{
	g_autofree char *terminated = g_strndup(size ? text : "", size);
	const char *tracer = strstr(terminated, TRACE_METADATA_TRACER);
	const char *version = tracer ? strstr(tracer, TRACE_METADATA_VERSION) : NULL;

	return version ? g_ascii_strtoull(version + strlen(TRACE_METADATA_VERSION), NULL, 10) : 0;
}

static uint64_t folder_version(const char *folder)
{
	g_autoptr(GString) text = folder_read(folder, TRACE_METADATA_FILE, MAX_METADATA_BYTES);

	return text ? metadata_version(text->str, text->len) : 0;
}

static bool has_file(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

bool folder_has_our_mark(const char *folder)
{
	const uint64_t magic = TRACE_STATUS_MAGIC;
	g_autoptr(GString) start = folder_read(folder, TRACE_STATUS_FILE, sizeof magic);

	return (start && start->len == sizeof magic && !memcmp(start->str, &magic, sizeof magic)) ||
	       folder_version(folder);
}

enum folder_kind folder_kind(const char *folder)
{
	if (folder_has_our_mark(folder) || has_file(folder, TRACE_STREAM_PREFIX "0"))
		return FOLDER_RECORDING;
	return has_file(folder, TRACE_METADATA_FILE) ? FOLDER_OTHER_CTF : FOLDER_PLAIN;
}

/*
 * Reads the metadata and the status. The streams can be decoded without them, so it is enough that
 * one of the two states the version.
 */
static int read_side_files(struct recording_reader *recording, struct error *error)
{
	const char *folder = recording->folder;
	uint64_t version = folder_version(folder);
	struct writers_found writers = writer_list_flush(folder);
	g_autoptr(GString) bytes = folder_read(folder, TRACE_STATUS_FILE, MAX_STATUS_BYTES);
	struct error cause;
	int result = bytes ? status_parse(&recording->status, bytes->str, bytes->len, &cause)
			   : error_set(&cause, 0, "%s", strerror(errno));
	uint64_t stated = version ? version : recording->status.header.version;

	if (stated > TRACE_FORMAT_VERSION)
		return error_set(error, 0,
				 "%s has trace format %" PRIu64 ", which is newer than this ctrace "
				 "reads (%d); upgrade ctrace",
				 folder, stated, TRACE_FORMAT_VERSION);
	if (!version && result < 0)
		return error_set(error, 0, "cannot read %s/%s (%s), nor the %s beside it", folder,
				 TRACE_STATUS_FILE, cause.message, TRACE_METADATA_FILE);
	recording->version = stated;
	recording->flushed_ticks = folder_flushed_ticks(folder, &writers);
	recording->status.header.losses |= writers.has_lost_records ? LOSS_WRITER_DIED : 0;
	if (!version)
		run_warn(recording->run, "%s/%s is missing or damaged; babeltrace2 will need it",
			 folder, TRACE_METADATA_FILE);
	if (result < 0)
		run_lose(recording->run, "cannot read %s/%s (%s), so losses would go unnoticed",
			 folder, TRACE_STATUS_FILE, cause.message);
	else if (recording->status.notes_damaged)
		run_warn(recording->run, "%s/%s is damaged; how some processes ended is unknown",
			 folder, TRACE_STATUS_FILE);
	return 0;
}

static bool peek(const struct recording_reader *recording, struct listed_stream *listed,
		 struct stream_start *start)
{
	struct stream_reader stream = listed_stream_open(recording, listed->number);

	if (stream.descriptor < 0)
		return false;
	stream_next(&stream);

	off_t size = lseek(stream.descriptor, 0, SEEK_END);

	close(stream.descriptor);
	if (!record_read_start(stream.packet + 1, stream.record_bytes, start))
		return false;
	listed->bytes = size;
	listed->begins_with_calls = stream.packet->calls > 0;
	recording->run->bytes_to_read += size;
	return true;
}

static int compare_with_listed(const void *number, const void *listed)
{
	uint32_t a = *(const uint32_t *)number, b = ((const struct listed_stream *)listed)->number;

	return (a > b) - (a < b);
}

static void begin_by(struct trace *trace, int64_t unix_ns)
{
	if (!trace->has_origin || unix_ns < trace->origin_unix_ns)
		trace->origin_unix_ns = unix_ns;
	trace->has_origin = true;
}

static void add_summaries(struct recording_reader *recording)
{
	const struct trace_clock *clock = &recording->status.header.clock;
	uint64_t ticks;

	if (!summaries_begin_ticks(recording->summaries, &ticks))
		return;
	recording->has_summaries = true;
	if (clock_is_valid(clock, ticks))
		begin_by(recording->trace, clock_unix_ns(clock, ticks));
}

/*
 * The trace's origin is taken from the streams, because they have checksums and the notes do not.
 */
static void add_stream(struct recording_reader *recording, uint32_t number)
{
	struct listed_stream *listed = &recording->streams[recording->stream_count++];
	struct stream_start start;

	listed->number = number;
	if (!peek(recording, listed, &start))
		return;

	int64_t begin_ns = clock_unix_ns(&start.process.clock, start.process.begin_ticks);
	uint64_t first_ticks = recording->packet->begin_ticks;
	uint32_t previous_number = start.mode.previous_stream;
	struct listed_stream *previous =
		bsearch(&previous_number, recording->streams, recording->stream_count - 1,
			sizeof *listed, compare_with_listed);

	begin_by(recording->trace, begin_ns);
	listed->has_previous = previous && !previous->next;
	if (listed->has_previous) {
		previous->next = listed;
	} else if (previous_number != TRACE_NO_STREAM) {
		status_report_loss(recording->run, recording->trace->path, LOSS_OVERWRITTEN, NULL);
		if (clock_is_valid(&start.process.clock, first_ticks))
			recording->whole_since_unix_ns =
				MAX(recording->whole_since_unix_ns,
				    clock_unix_ns(&start.process.clock, first_ticks));
	}
	listed->has_summary_v1 = start.mode.flags & MODE_SUMMARY && recording->version == 1;
	recording->has_summaries |= !!(start.mode.flags & MODE_SUMMARY);
	recording->is_flight |= !!(start.mode.flags & MODE_LAST);
}

struct recording_reader *recording_open(const char *folder, struct run *run, struct trace *trace,
					struct error *error)
{
	struct recording_reader *recording = g_new(struct recording_reader, 1);
	g_autoptr(GArray) numbers = NULL;

	*recording = (struct recording_reader){
		.folder = g_strdup(folder), .run = run, .trace = trace, .skims = run->skims
	};
	/* The status comes first: a stream that is made in between must not seem missing. */
	if (read_side_files(recording, error) == 0)
		recording->summaries = summaries_open(recording->folder, &recording->status,
						      recording->flushed_ticks, run);
	if (!recording->summaries || !(numbers = folder_list(folder, TRACE_STREAM_PREFIX, error))) {
		recording_free(recording);
		return NULL;
	}
	recording->packet = g_malloc(TRACE_MAX_PACKET_BYTES);
	recording->streams = g_new0(struct listed_stream, numbers->len + 1);
	for (guint i = 0; i < numbers->len; i++)
		if (!summaries_claim(recording->summaries, g_array_index(numbers, uint32_t, i)))
			add_stream(recording, g_array_index(numbers, uint32_t, i));
	add_summaries(recording);
	return recording;
}

bool recording_has_summaries(const struct recording_reader *recording)
{
	return recording->has_summaries;
}

bool recording_keeps_calls(const struct recording_reader *recording)
{
	return recording->version > 1 && recording->status.header.modes & MODE_KEEPS;
}

static void check_for_missing(const struct recording_reader *recording, uint32_t summed_streams)
{
	const struct trace_status *header = &recording->status.header;
	uint32_t found = summed_streams;

	for (uint32_t i = 0; i < recording->stream_count; i++)
		found += recording->skims ? recording->streams[i].bytes > 0
					  : recording->streams[i].is_found;
	if (found < header->streams_created && !(recording->is_flight && !recording->run->complete))
		run_lose(recording->run, "%s: %u of %u stream files are missing or empty",
			 recording->folder, header->streams_created - found,
			 header->streams_created);
	if (header->magic && !header->modules && !header->losses && !found)
		run_warn(recording->run,
			 header->modes & MODE_ATTACHED ? "%s: the process entered no function with "
							 "probes while it was recorded"
						       : "%s: the program had no probes; compile "
							 "it with -fplugin=ctrace.so",
			 recording->trace->path);
}

static bool has_counters(const struct recording_reader *recording)
{
	return recording->version > 1 && recording->status.header.counter_files_claimed;
}

static void check_sampler(const struct recording_reader *recording)
{
	struct run *run = recording->run;
	bool is_summary_v1 = recording->has_summaries && recording->version == 1;

	run->has_summary_v1 |= is_summary_v1;
	if (!is_summary_v1)
		return;

	struct sampler_state sampler = sampler_state_read(recording->folder);

	if (sampler.begun && sampler.finished >= sampler.begun)
		return;
	run->partial_measures |= 1U << MEASURE_TIME;
	run_warn(run, "%s: time is missing, since the sampler %s; the counts are exact",
		 recording->trace->path, sampler.begun ? "was killed" : "did not run");
}

void recording_read(struct recording_reader *recording, struct consumer *consumer)
{
	struct trace *trace = recording->trace;
	const struct trace_clock *clock = &recording->status.header.clock;
	/* Packets' headers do not have the counted calls, or the functions that --args names. */
	bool decodes = !recording->skims || has_counters(recording) ||
		       recording->status.header.modes & MODE_ARGUMENTS;

	if (trace->has_origin && clock_is_valid(clock, recording->flushed_ticks))
		trace->even_until_ns =
			trace_time(trace, clock_unix_ns(clock, recording->flushed_ticks));
	trace->schedules = schedules_open(recording->folder, recording->run, trace);
	if (has_counters(recording))
		trace->bytes += folder_numbered_bytes(recording->folder, COUNTER_FILE_PREFIX);
	if (decodes)
		recording_read_streams(recording, consumer);

	uint32_t summed_streams = summaries_read(recording->summaries, trace, consumer);

	status_apply(&recording->status, recording->run, trace);
	schedules_close(g_steal_pointer(&trace->schedules));
	if (recording->whole_since_unix_ns) {
		uint64_t since_ns = trace_time(trace, recording->whole_since_unix_ns);

		run_warn(recording->run, "%s: it fully covers only the last %s of the run's %s",
			 trace->path,
			 units_duration(trace->wall_ns - MIN(since_ns, trace->wall_ns)).text,
			 units_duration(trace->wall_ns).text);
	}
	if (consumer->stop)
		return;
	check_for_missing(recording, summed_streams);
	check_sampler(recording);
}

void recording_free(struct recording_reader *recording)
{
	summaries_free(recording->summaries);
	status_clear(&recording->status);
	g_free(recording->streams);
	g_free(recording->packet);
	g_free(recording->folder);
	g_free(recording);
}
