#include "converters/readers/lttng/packed.h"

#include <zlib.h>

#include "common/format/clock.h"
#include "common/format/record.h"
#include "converters/readers/ctf/status.h"
#include "converters/streams/decoder.h"

enum {
	SENDER_LAG_NS = 25000000
};

struct packed_sender {
	uint64_t id;
	int64_t shift_ns; /* see packed_clock_shift() */
	int64_t sent_until_ns;
	int64_t heard_ns;
	GHashTable *streams;  /* by number */
	GHashTable *statuses; /* by recording: GByteArray, as much of its status file as has come */
	bool lacks_notes;
	/* The next two count as in struct packed_chunk. */
	uint32_t gaps_heard;
	uint32_t gaps_decoded;
	GHashTable *gap_begins; /* sent_until_ns as each gap began, by the count before it */
};

struct packed_stream {
	struct packed_sender *sender;

	GByteArray *partial; /* the fragments so far of chunk `assembling`; or NULL */
	uint32_t assembling;
	uint32_t assembled; /* one more than the last chunk that was whole */

	struct decoder *decoder;
	uint32_t gaps;     /* of the last chunk that it took */
	uint32_t expected; /* the chunk that the decoder can go on with */
	bool from_start;   /* it began at chunk 0, so it has every definition */
};

struct packed {
	struct run *run;
	struct trace *trace;
	struct consumer *consumer;
	GHashTable *senders; /* by id */
	uint32_t undecoded;  /* chunks that the caller holds */
	bool began_late;
	bool is_alone; /* a session of `record` has one sender */
};

struct packed *packed_new(struct run *run, struct trace *trace, struct consumer *consumer)
{
	struct packed *packed = g_new(struct packed, 1);

	*packed = (struct packed){ .run = run,
				   .trace = trace,
				   .consumer = consumer,
				   .senders = g_hash_table_new(g_int64_hash, g_int64_equal) };
	return packed;
}

static struct packed_sender *sender_of(struct packed *packed, const bt_field *fields)
{
	uint64_t id = field_number(fields, "sender");
	struct packed_sender *sender = g_hash_table_lookup(packed->senders, &id);

	if (!sender) {
		sender = g_new0(struct packed_sender, 1);
		sender->id = id;
		sender->streams = g_hash_table_new_full(NULL, NULL, NULL, g_free);
		sender->statuses =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_byte_array_unref);
		sender->gap_begins = g_hash_table_new(NULL, NULL);
		g_hash_table_insert(packed->senders, &sender->id, sender);
	}
	return sender;
}

int64_t packed_clock_shift(const bt_event *event)
{
	const bt_clock_class *clock = bt_stream_class_borrow_default_clock_class_const(
		bt_stream_borrow_class_const(bt_event_borrow_stream_const(event)));
	int64_t epoch_ns =
		(int64_t)field_number(bt_event_borrow_payload_field_const(event), "epoch_ns");
	int64_t offset_ns, shift_ns;

	/* LTTng may have been given another clock, of which the sender knows nothing. */
	if (!epoch_ns || !clock || g_strcmp0(bt_clock_class_get_name(clock), "monotonic") != 0)
		return 0;
	if (bt_clock_class_cycles_to_ns_from_origin(clock, 0, &offset_ns) < 0) {
		bt_current_thread_clear_error();
		return 0;
	}
	return __builtin_sub_overflow(offset_ns, epoch_ns, &shift_ns)
		       ? 0
		       : CLAMP(shift_ns, -CLOCK_LIMIT_NS, CLOCK_LIMIT_NS);
}

void packed_follow_clock(struct packed *packed, const bt_event *event)
{
	int64_t shift_ns = packed_clock_shift(event);

	if (shift_ns)
		sender_of(packed, bt_event_borrow_payload_field_const(event))->shift_ns = shift_ns;
}

/* From the sender's clock to LTTng's. Whatever it is given, the result is far from overflow. */
static int64_t shifted(const struct packed_sender *sender, int64_t ns)
{
	return MAX(CLAMP(ns, 0, 2 * CLOCK_LIMIT_NS) + sender->shift_ns, 0);
}

static struct packed_stream *stream_of(struct packed *packed, const bt_field *fields)
{
	struct packed_sender *sender = sender_of(packed, fields);
	void *number = GUINT_TO_POINTER(field_number(fields, "stream_number"));
	struct packed_stream *stream = g_hash_table_lookup(sender->streams, number);

	if (!stream) {
		stream = g_new0(struct packed_stream, 1);
		stream->sender = sender;
		g_hash_table_insert(sender->streams, number, stream);
	}
	return stream;
}

static void lose_chunk(struct packed *packed)
{
	run_lose(packed->run,
		 "%s: packed calls are missing: discarded, overwritten, or cut off by a "
		 "rotation or a stop",
		 packed->trace->path);
}

/*
 * Sets the trace's origin early enough for packed calls, which are older than the events that carry
 * them. Another sender's calls may be a little older still. The origin cannot move once the trace
 * has a process, since times have been handed on by then.
 */
static void set_origin(struct packed *packed, int64_t sent_until_ns)
{
	const struct run *run = packed->run;
	struct trace *trace = packed->trace;
	int64_t origin_ns = sent_until_ns - (packed->is_alone ? 0 : SENDER_LAG_NS);

	if (run->process_count && run->processes[run->process_count - 1]->trace == trace)
		return;
	trace->origin_unix_ns =
		trace->has_origin ? MIN(trace->origin_unix_ns, origin_ns) : origin_ns;
	trace->has_origin = true;
}

void packed_begin(struct packed *packed)
{
	packed->is_alone = true;
}

static void hear_of_time(struct packed *packed, struct packed_sender *sender, uint32_t gaps,
			 int64_t sent_until_ns)
{
	if (gaps > sender->gaps_heard && sender->sent_until_ns) {
		g_hash_table_insert(sender->gap_begins, GUINT_TO_POINTER(sender->gaps_heard),
				    GSIZE_TO_POINTER(sender->sent_until_ns));
		run_lose(packed->run, "%s: calls are missing: made while the session was stopped",
			 packed->trace->path);
	}
	sender->gaps_heard = MAX(sender->gaps_heard, gaps);
	sender->sent_until_ns = MAX(sender->sent_until_ns, sent_until_ns);
}

static void end_decoding(struct packed_stream *stream, uint64_t end_ns)
{
	if (stream->decoder)
		decoder_finish(g_steal_pointer(&stream->decoder), end_ns);
}

/*
 * The ends of the streams that a stop cut off were sent to nobody. Their threads go on in others.
 */
static void pass_gaps(struct packed *packed, struct packed_sender *sender, uint32_t gaps)
{
	GHashTableIter each;

	if (gaps <= sender->gaps_decoded)
		return;
	sender->gaps_decoded = gaps;
	g_hash_table_iter_init(&each, sender->streams);
	for (struct packed_stream *stream; g_hash_table_iter_next(&each, NULL, (void **)&stream);) {
		void *begin_ns =
			g_hash_table_lookup(sender->gap_begins, GUINT_TO_POINTER(stream->gaps));

		if (stream->decoder)
			end_decoding(stream, trace_time(packed->trace, (intptr_t)begin_ns));
	}
}

/* Returns false if the chunk is damaged, or of an unknown format. */
static bool read_header(struct chunk *chunk)
{
	const GByteArray *bytes = chunk->bytes;
	struct packed_chunk *header = &chunk->header;

	memcpy(header, bytes->data, CHUNK_V1_BYTES);
	chunk->header_bytes = header->version == 1 ? CHUNK_V1_BYTES : sizeof *header;
	if (!TRACE_FORMAT_IS_KNOWN(header->version) ||
	    (uint64_t)chunk->header_bytes + header->preface_bytes + header->stack_bytes >
		    bytes->len)
		return false;
	memcpy(header, bytes->data, chunk->header_bytes);
	return header->checksum ==
	       crc32(0, bytes->data + CHUNK_CHECKED_FROM, bytes->len - CHUNK_CHECKED_FROM);
}

static struct chunk *complete_chunk(struct packed *packed, struct packed_stream *stream,
				    uint32_t size)
{
	struct chunk *chunk = g_new0(struct chunk, 1);
	struct packed_chunk *header = &chunk->header;

	chunk->stream = stream;
	chunk->number = stream->assembling;
	chunk->bytes = g_byte_array_set_size(g_steal_pointer(&stream->partial), size);
	stream->assembled = chunk->number + 1;
	if (read_header(chunk)) {
		header->sent_until_ns = shifted(stream->sender, header->sent_until_ns);
		if (header->end_ticks) {
			header->begin_ns = shifted(stream->sender, header->begin_ns);
			header->end_ns =
				MAX(shifted(stream->sender, header->end_ns), header->begin_ns);
		}
		packed->undecoded++;
		hear_of_time(packed, stream->sender, header->gaps, header->sent_until_ns);
		/* A thread can be preempted between reading the clock and its first record. */
		set_origin(packed, MIN(header->sent_until_ns, header->begin_ns));
		return chunk;
	}
	run_lose(packed->run, "%s: packed calls are %s", packed->trace->path,
		 header->version > TRACE_FORMAT_VERSION ? "in a newer format; upgrade ctrace"
							: "damaged");
	chunk_free(chunk);
	return NULL;
}

struct chunk *packed_records(struct packed *packed, const bt_field *fields)
{
	struct packed_stream *stream = stream_of(packed, fields);
	uint32_t number = field_number(fields, "chunk");
	uint64_t offset = field_number(fields, "offset");
	uint64_t size = field_number(fields, "chunk_size");
	bool continues = stream->partial && number == stream->assembling;

	/* Another channel or session has brought it already. */
	if (number < stream->assembled || (continues && offset < stream->partial->len))
		return NULL;
	if (stream->partial && (!continues || offset != stream->partial->len)) {
		g_clear_pointer(&stream->partial, g_byte_array_unref);
		lose_chunk(packed);
	}
	if (size < CHUNK_V1_BYTES || size > MAX_CHUNK_BYTES || (offset && !stream->partial)) {
		/* A snapshot begins in the middle of a chunk, and nothing after that is missing. */
		if (stream->assembled)
			lose_chunk(packed);
		return NULL;
	}
	if (!stream->partial)
		stream->partial = g_byte_array_new();
	stream->assembling = number;
	field_array(fields, "words", sizeof(uint64_t), stream->partial);
	return stream->partial->len < size ? NULL : complete_chunk(packed, stream, size);
}

void packed_status(struct packed *packed, const bt_field *fields)
{
	struct packed_sender *sender = sender_of(packed, fields);
	void *recording = GUINT_TO_POINTER(field_number(fields, "recording"));
	GByteArray *file = g_hash_table_lookup(sender->statuses, recording);
	g_autoptr(GByteArray) bytes = g_byte_array_new();
	const size_t header_size = sizeof(struct trace_status);

	field_array(fields, "words", sizeof(uint64_t), bytes);
	if (bytes->len < header_size)
		return;
	if (!file) {
		file = g_byte_array_set_size(g_byte_array_new(), header_size);
		g_hash_table_insert(sender->statuses, recording, file);
	}
	uint64_t first_note = field_number(fields, "first_note");
	uint64_t notes = (file->len - header_size) / sizeof(struct trace_note);

	memcpy(file->data, bytes->data, header_size);
	sender->lacks_notes |= first_note > notes;
	if (first_note >= notes)
		g_byte_array_append(file, bytes->data + header_size, bytes->len - header_size);
}

void packed_progress(struct packed *packed, const bt_field *fields, int64_t unix_ns)
{
	struct packed_sender *sender = sender_of(packed, fields);

	sender->heard_ns = unix_ns;
	hear_of_time(packed, sender, field_number(fields, "gaps"),
		     shifted(sender, (int64_t)field_number(fields, "sent_until_ns")));
	/* At once, so that other providers' events from here on wait for the new streams. */
	if (!packed->undecoded)
		pass_gaps(packed, sender, sender->gaps_heard);
}

int64_t packed_complete_until(const struct packed *packed, int64_t since_ns)
{
	int64_t until_ns = INT64_MAX;
	GHashTableIter senders;

	g_hash_table_iter_init(&senders, packed->senders);
	for (struct packed_sender *sender;
	     g_hash_table_iter_next(&senders, NULL, (void **)&sender);)
		if (sender->heard_ns >= since_ns)
			until_ns = MIN(until_ns, sender->sent_until_ns);
	return until_ns;
}

static int feed(struct packed *packed, const struct chunk *chunk, struct error *error)
{
	const struct packed_chunk *header = &chunk->header;
	struct packed_stream *stream = chunk->stream;
	const uint8_t *preface = chunk->bytes->data + chunk->header_bytes;
	const uint8_t *records = preface + header->preface_bytes + header->stack_bytes;
	const uint8_t *end = chunk->bytes->data + chunk->bytes->len;
	bool is_first = !stream->decoder;

	if (is_first) {
		struct decoder_options options = { header->version,
						   .allows_gaps = chunk->number != 0 };

		stream->decoder =
			decoder_new(packed->run, packed->trace, packed->consumer, options);
		if (!stream->decoder)
			return error_set(error, 0, "out of memory");
		stream->from_start = chunk->number == 0;
		records = preface;
	}
	if (header->end_ticks)
		decoder_set_times(stream->decoder, header->begin_ticks, header->begin_ns,
				  header->end_ticks, header->end_ns);
	if (!is_first && !stream->from_start) {
		/* The preface begins with the process, of which a decoder takes only one. */
		struct record_cursor cursor = { preface, preface + header->preface_bytes,
						header->begin_ticks };
		struct record process;

		if (!record_read(&cursor, &process) &&
		    decoder_feed(stream->decoder, cursor.at, cursor.end - cursor.at,
				 header->begin_ticks, error) < 0)
			return -1;
	}
	return decoder_feed(stream->decoder, records, end - records, header->begin_ticks, error);
}

void packed_decode(struct packed *packed, struct chunk *chunk)
{
	struct packed_stream *stream = chunk->stream;
	struct error error;

	packed->undecoded--;
	packed->began_late |= chunk->header.gaps > 0;
	pass_gaps(packed, stream->sender, chunk->header.gaps);
	stream->gaps = chunk->header.gaps;
	if (chunk->number != stream->expected) {
		if (stream->expected)
			lose_chunk(packed);
		packed->began_late = true;
		end_decoding(stream, 0);
	}
	if (chunk->header.begin_ns < packed->trace->origin_unix_ns)
		run_warn(packed->run,
			 "%s: some packed calls are older than the trace's first event, and lose "
			 "that part of their time",
			 packed->trace->path);
	stream->expected = chunk->number + 1;
	if (feed(packed, chunk, &error) < 0) {
		run_lose(packed->run, "%s: packed calls are damaged: %s", packed->trace->path,
			 error.message);
		end_decoding(stream, 0);
	}
	/* If calls are still open, they last until their process ends, which later notes tell. */
	if (chunk->header.is_last && !chunk->header.stack_bytes)
		end_decoding(stream, 0);
	chunk_free(chunk);
}

void chunk_free(struct chunk *chunk)
{
	g_byte_array_unref(chunk->bytes);
	g_free(chunk);
}

static void apply_status(struct packed *packed, const struct packed_sender *sender,
			 const GByteArray *file)
{
	struct run *run = packed->run;
	struct trace *trace = packed->trace;
	struct status status;
	struct error error;

	if (status_parse(&status, file->data, file->len, &error) < 0)
		run_lose(run, "%s: cannot read the recorder's status: %s", trace->path,
			 error.message);
	if (status.header.first_reading.ticks)
		status.header.clock.epoch_ns += sender->shift_ns;
	for (uint32_t i = 0; i < run->thread_count; i++)
		if (run->threads[i]->process->trace == trace)
			status_describe(&status, run, run->threads[i]);
	status_apply(&status, run, trace);
	status_clear(&status);
}

static void finish_stream(struct packed *packed, struct packed_stream *stream)
{
	const struct thread *thread = stream->decoder ? decoder_thread(stream->decoder) : NULL;

	if (stream->partial) {
		g_byte_array_unref(stream->partial);
		lose_chunk(packed);
	}
	if (thread && thread->process->fate != PROCESS_UNKNOWN)
		end_decoding(stream, thread->process->end_ns);
	else if (stream->decoder)
		end_decoding(stream, trace_time(packed->trace, stream->sender->sent_until_ns));
}

static void finish_sender(void *id, void *value, void *context)
{
	struct packed_sender *sender = value;
	struct packed *packed = context;
	GHashTableIter each;

	(void)id;
	g_hash_table_iter_init(&each, sender->statuses);
	for (void *file; g_hash_table_iter_next(&each, NULL, &file);)
		apply_status(packed, sender, file);
	packed->trace->has_cpu_times &=
		!sender->lacks_notes && !sender->gaps_heard && g_hash_table_size(sender->statuses);
	pass_gaps(packed, sender, sender->gaps_heard);
	g_hash_table_iter_init(&each, sender->streams);
	for (void *stream; g_hash_table_iter_next(&each, NULL, &stream);)
		finish_stream(packed, stream);
	g_hash_table_unref(sender->statuses);
	g_hash_table_unref(sender->streams);
	g_hash_table_unref(sender->gap_begins);
	g_free(sender);
}

bool packed_finish(struct packed *packed)
{
	bool began_late = packed->began_late;

	g_hash_table_foreach(packed->senders, finish_sender, packed);
	g_hash_table_unref(packed->senders);
	g_free(packed);
	return began_late;
}
