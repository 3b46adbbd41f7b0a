#include "converters/summary/catch_up.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/format/clock.h"
#include "common/format/observer_format.h"
#include "converters/model/fanout.h"
#include "converters/model/schedule.h"
#include "converters/streams/stream.h"
#include "converters/summary/allocate.h"
#include "converters/summary/keeping.h"
#include "converters/summary/preamble.h"
#include "converters/summary/summing.h"

/* The adding up for one process, in a run of its own whose time begins at tick 0. */
struct batch {
	struct catch_up *catch_up;
	struct run *run;
	struct trace *trace;
	struct trace_clock clock;
	uint64_t end_ticks;
	struct summing summing;
	struct keeping keeping;
	struct fanout both;
	struct consumer *consumer; /* the summing alone, or both */
	uint64_t known_ticks;      /* all streams that go on have been read up to then */
	uint64_t heap_ticks; /* the same, but surely so, and of the threads yet to be found too */
	/* Of the current stream. */
	struct decoder *decoder;
	struct bookmark *bookmark;
	struct preamble_state preamble;
	bool has_writer;
};

int summed_stream_open(const char *folder, uint32_t number, int access)
{
	char path[PATH_MAX];

	snprintf(path, sizeof path, "%s/" TRACE_STREAM_PREFIX "%u", folder, number);
	return open(path, access | O_CLOEXEC | O_NONBLOCK);
}

static struct stream_reader open_stream(struct catch_up *catch_up, uint32_t number)
{
	if (!catch_up->packet)
		catch_up->packet = must_have(malloc(TRACE_MAX_PACKET_BYTES));
	return (struct stream_reader){ summed_stream_open(catch_up->folder, number, O_RDONLY),
				       number, .packet = catch_up->packet };
}

static struct record_cursor records_of(const struct stream_reader *reader)
{
	const uint8_t *records = (const uint8_t *)(reader->packet + 1);

	return (struct record_cursor){ records, records + reader->record_bytes,
				       reader->packet->begin_ticks };
}

/* A summed stream begins with its process, its mode and a thread, perhaps in several packets. */
static enum stream_kind read_head(struct stream_reader *reader, struct summed_stream *stream)
{
	int seen = 0;

	while (stream_next(reader) && !reader->has_fault) {
		struct record_cursor cursor = records_of(reader);

		stream->head_bytes = reader->offset + reader->packet->packet_bits / 8;
		for (struct record record; !record_read(&cursor, &record); seen++) {
			if (seen == 0 && !record_is_valid_process(&record))
				return STREAM_ORDINARY;
			if (seen == 0) {
				stream->key = (struct summary_key){ record.process.begin_ticks,
								    record.process.pid };
				stream->clock = record.process.clock;
			} else if (seen == 2) {
				return record.type == RECORD_THREAD ? STREAM_SUMMED
								    : STREAM_ORDINARY;
			} else if (record.type != RECORD_MODE ||
				   !(record.mode.flags & MODE_SUMMARY)) {
				return STREAM_ORDINARY;
			} else {
				stream->keeps = record.mode.flags & MODE_KEEPS;
			}
		}
	}
	return STREAM_UNREADABLE;
}

enum stream_kind catch_up_identify(struct catch_up *catch_up, uint32_t number,
				   struct summed_stream *stream)
{
	struct stream_reader reader = open_stream(catch_up, number);

	if (reader.descriptor < 0)
		return STREAM_UNREADABLE;
	*stream = (struct summed_stream){ .number = number };

	enum stream_kind kind = read_head(&reader, stream);

	close(reader.descriptor);
	return kind;
}

static struct trace *add_trace(struct run *run, const char *folder, const struct trace_clock *clock)
{
	struct trace *trace = must_have(run_add_trace(run, folder));

	trace_time(trace, clock->epoch_ns);
	return trace;
}

/* Listing the switches is slow, so all processes share the result. */
static void open_schedules(struct batch *batch)
{
	struct catch_up *catch_up = batch->catch_up;

	if (!catch_up->schedules_run) {
		struct run *run = catch_up->schedules_run = must_have(run_new());

		catch_up->schedules = schedules_open(
			catch_up->folder, run, add_trace(run, catch_up->folder, &batch->clock));
	}
	batch->trace->schedules = catch_up->schedules;
}

static void observe(void *context, const struct record *record)
{
	struct batch *batch = context;

	summing_observe(&batch->summing, batch->decoder, record);
	if (!batch->bookmark)
		return;
	preamble_observe(&batch->preamble, record);
	if (record->type == RECORD_SITE)
		preamble_note_site(&batch->preamble, decoder_site(batch->decoder, record->site.id),
				   record->site.id);
	if (record->type == RECORD_MODE && record->mode.flags & MODE_CPU)
		open_schedules(batch);
	if (record->type == RECORD_COUNTING && !record->counting.has_ended)
		batch->bookmark->has_counter_file = true;
}

static uint64_t time_of(const struct batch *batch, uint64_t ticks)
{
	return clock_is_valid(&batch->clock, ticks) ? clock_duration_ns(&batch->clock, ticks) : 0;
}

/* Returns whether the records were valid. */
static bool begin_decoding(struct batch *batch, const struct record_list *records,
			   uint64_t not_before_ticks)
{
	struct decoder_options options = { TRACE_FORMAT_VERSION, .context = batch,
					   .observe = observe,
					   .not_before_ns = time_of(batch, not_before_ticks) };
	struct error cause;

	batch->decoder = must_have(decoder_new(batch->run, batch->trace, batch->consumer, options));
	if (!records->size ||
	    decoder_feed(batch->decoder, records->bytes, records->size, 0, &cause) == 0)
		return true;
	run_lose(batch->run, "%s: a summary is damaged: %s", batch->catch_up->folder,
		 cause.message);
	return false;
}

/* Under --cpu, a stream that goes on is added up only as far as the switches are known. */
static uint64_t horizon_of(const struct batch *batch)
{
	const struct schedules *schedules = batch->trace->schedules;

	return schedules && batch->has_writer ? schedules_horizon_ticks(schedules) : UINT64_MAX;
}

/* The size of those records that are no later than `horizon_ticks`. */
static size_t bytes_until(struct record_cursor cursor, uint64_t horizon_ticks)
{
	const uint8_t *begin = cursor.at, *end = begin;

	if (horizon_ticks == UINT64_MAX)
		return cursor.end - begin;
	for (struct record record; cursor.at < cursor.end; end = cursor.at) {
		if (record_read(&cursor, &record))
			return cursor.end - begin; /* the decoder reports it */
		if (record.ticks > horizon_ticks)
			break;
	}
	return end - begin;
}

/* Decodes the packet from the bookmark on, and moves the bookmark. Returns whether it took all. */
static bool take_packet(struct batch *batch, struct stream_reader *reader)
{
	struct bookmark *bookmark = batch->bookmark;
	struct record_cursor cursor = records_of(reader);
	struct error cause;

	if (bookmark->record_bytes) {
		cursor.at += MIN(bookmark->record_bytes, reader->record_bytes);
		cursor.ticks = bookmark->ticks;
	}

	size_t size = bytes_until(cursor, horizon_of(batch));

	if (decoder_feed(batch->decoder, cursor.at, size, cursor.ticks, &cause) < 0 &&
	    !reader->has_fault) {
		reader->fault = cause;
		reader->has_fault = true;
	}
	bookmark->record_bytes += size;
	bookmark->ticks = decoder_ticks(batch->decoder);
	if (cursor.at + size < cursor.end)
		return false;
	if (reader->packet->state == PACKET_CONTINUED) {
		bookmark->offset = reader->offset + reader->packet->packet_bits / 8;
		bookmark->sequence = reader->sequence;
		bookmark->record_bytes = 0;
	}
	return true;
}

/* Returns whether the stream has ended. It does not chase a writer that is faster. */
static bool take_packets(struct batch *batch, struct stream_reader *reader, bool is_last_reading)
{
	uint64_t size = lseek(reader->descriptor, 0, SEEK_END);

	reader->offset = batch->bookmark->offset;
	reader->sequence = batch->bookmark->sequence;
	while ((is_last_reading || batch->bookmark->offset < size) && stream_next(reader))
		if (!take_packet(batch, reader))
			return is_last_reading;
	return is_last_reading || (reader->has_begun && reader->packet->state >= PACKET_LAST);
}

static uint64_t last_seen_alive(const char *folder, uint32_t stream)
{
	struct sign_of_life sign = { 0 };
	char path[PATH_MAX];

	snprintf(path, sizeof path, "%s/" OBSERVER_FILE, folder);

	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return 0;
	/* The observer may be in the middle of writing it. */
	for (int tries = 0; tries < 2 && sign.inverse != ~sign.ticks; tries++)
		if (pread(fd, &sign, sizeof sign, sign_of_life_offset(stream)) != sizeof sign)
			break;
	close(fd);
	return sign.inverse == ~sign.ticks ? sign.ticks : 0;
}

/* Returns until when its open calls last, or 0. */
static uint64_t take_stream(struct batch *batch, const struct summed_stream *stream)
{
	const struct catch_up *catch_up = batch->catch_up;
	struct bookmark *bookmark = batch->bookmark;
	/* This comes first, so that no record that is read later should be older. */
	uint64_t alive_ticks = last_seen_alive(catch_up->folder, stream->number);
	struct stream_reader reader = open_stream(batch->catch_up, stream->number);

	if (reader.descriptor < 0) {
		run_lose(batch->run, "cannot read %s/" TRACE_STREAM_PREFIX "%u: %s",
			 catch_up->folder, stream->number, strerror(errno));
		return 0;
	}
	batch->has_writer =
		!stream->is_last_reading ||
		(catch_up->reader_run && flock(reader.descriptor, LOCK_EX | LOCK_NB) < 0);
	bookmark->is_done = take_packets(batch, &reader, stream->is_last_reading);
	if (!catch_up->reader_run)
		batch->heap_ticks = MIN(batch->heap_ticks, horizon_of(batch));
	if (reader.has_fault)
		stream_report_fault(&reader, catch_up->folder, batch->run);
	close(reader.descriptor);
	if (reader.has_fault || (reader.has_begun && reader.packet->state == PACKET_STOPPED))
		return 0;
	alive_ticks = MIN(alive_ticks, horizon_of(batch));
	if (bookmark->is_done) {
		decoder_take_last_counts(batch->decoder, catch_up->folder, stream->number);
		return batch->end_ticks ? batch->end_ticks : alive_ticks;
	}
	batch->known_ticks = MIN(batch->known_ticks, MAX(alive_ticks, bookmark->ticks));
	if (catch_up->frees_switches)
		bookmark->until_ticks = MAX(bookmark->until_ticks, alive_ticks);
	return bookmark->until_ticks;
}

static void add_stream(struct batch *batch, const struct summed_stream *stream)
{
	struct summary *summary = batch->summing.summary;
	struct bookmark *bookmark = summary_bookmark(summary, stream->number);
	uint64_t until_ticks = 0;

	if (!bookmark) {
		bookmark = must_append(&summary->bookmarks, &summary->bookmark_count,
				       sizeof *bookmark);
		bookmark->stream = stream->number;
	}
	if (bookmark->is_done)
		return;
	batch->bookmark = bookmark;
	batch->preamble = (struct preamble_state){ 0 };
	batch->keeping.stream = stream->number;
	if (begin_decoding(batch, &bookmark->preamble, bookmark->until_ticks))
		until_ticks = take_stream(batch, stream);
	free(bookmark->preamble.bytes);
	bookmark->preamble = (struct record_list){ 0 };
	if (!bookmark->is_done) {
		bookmark->preamble =
			preamble_write(&batch->preamble, decoder_ticks(batch->decoder));
		preamble_add_calls(&bookmark->preamble, &batch->preamble, batch->decoder);
	}
	batch->keeping.will_resume = !bookmark->is_done;
	decoder_finish(batch->decoder, time_of(batch, until_ticks));
	batch->keeping.will_resume = false;
	preamble_clear(&batch->preamble);
}

/* Drops the paths that are not valid. They only come of damage that no checksum has caught. */
static void check_paths(struct batch *batch, struct summary *summary)
{
	uint32_t valid = summary_valid_paths(summary);

	if (valid < summary->paths.count)
		run_lose(batch->run, "%s: a summary is damaged", batch->catch_up->folder);
	summary->paths.count = valid;
	if (summary->paths.has_overflowed)
		run_lose(batch->run, "%s: a process has more arcs than a summary can hold",
			 batch->catch_up->folder);
}

static void add_totals(struct summary *summary, const struct run *run)
{
	for (uint32_t i = 0; i < run->thread_count; i++) {
		const struct thread *thread = run->threads[i];
		uint64_t begin_ns = MIN(thread->process->begin_ns, thread->end_ns);

		summary->cost_ps += thread->cost_ps;
		summary->duration_ns = MAX(summary->duration_ns, thread->end_ns - begin_ns);
	}
	summary->samples += run->samples;
	summary->timer_samples += run->timer_samples;
	summary->probe_ns += run->probe_ns;
}

static void begin_keeping(struct batch *batch)
{
	keeping_begin(&batch->keeping, &batch->summing, batch->catch_up->limits);
	batch->both = (struct fanout){ .branches = { &batch->summing.consumer,
						     &batch->keeping.consumer } };
	fanout_init(&batch->both);
	batch->consumer = &batch->both.consumer;
}

static void advance_heap(struct batch *batch, struct summary *summary)
{
	struct heap_horizon horizon = { batch->heap_ticks, batch->catch_up->reader_run };
	int failure = summary_advance_heap(summary, batch->summing.heap_log, horizon);

	if (failure)
		run_lose(batch->run,
			 "%s: cannot hold the heap's changes in a temporary file (set TMPDIR): %s",
			 batch->catch_up->folder, strerror(failure));
}

bool catch_up_with(struct catch_up *catch_up, struct summary *summary,
		   const struct summed_stream *streams, uint32_t count, uint64_t end_ticks)
{
	uint64_t heap_ticks =
		catch_up->reader_run && end_ticks ? UINT64_MAX : catch_up->flushed_ticks;

	if (!count)
		return !summary_advance_heap(
			summary, NULL, (struct heap_horizon){ heap_ticks, catch_up->reader_run });

	struct batch batch = { catch_up,
			       must_have(run_new()),
			       .clock = streams->clock,
			       .end_ticks = end_ticks,
			       .known_ticks = UINT64_MAX,
			       .heap_ticks = heap_ticks };
	struct record_list definitions = summing_begin(&batch.summing, summary);

	batch.trace = add_trace(batch.run, catch_up->folder, &batch.clock);
	batch.consumer = &batch.summing.consumer;
	begin_decoding(&batch, &definitions, 0);
	decoder_finish(batch.decoder, 0);
	free(definitions.bytes);
	if (streams->keeps)
		begin_keeping(&batch);
	for (uint32_t i = 0; i < count; i++)
		add_stream(&batch, &streams[i]);
	if (streams->keeps)
		keeping_end(&batch.keeping, batch.run,
			    batch.known_ticks == UINT64_MAX ? UINT64_MAX
							    : time_of(&batch, batch.known_ticks));
	advance_heap(&batch, summary);
	check_paths(&batch, summary);
	add_totals(summary, batch.run);

	bool is_complete = batch.run->complete;

	for (uint32_t i = 0; !is_complete && catch_up->reader_run && i < batch.run->warning_count;
	     i++)
		run_lose(catch_up->reader_run, "%s", batch.run->warnings[i]);
	run_free(batch.run);
	return is_complete;
}

void catch_up_clear(struct catch_up *catch_up)
{
	schedules_close(catch_up->schedules);
	run_free(catch_up->schedules_run);
	free(catch_up->packet);
	*catch_up = (struct catch_up){ catch_up->folder, .reader_run = catch_up->reader_run,
				       .flushed_ticks = catch_up->flushed_ticks };
}
