#include "converters/readers/ctf/chains.h"

#include <errno.h>
#include <unistd.h>

#include "common/format/summary_format.h"
#include "converters/readers/ctf/folder.h"
#include "converters/readers/ctf/summary_v1.h"
#include "converters/streams/tracker.h"

static const struct section whole_stream;

struct stream_reader listed_stream_open(const struct recording_reader *recording, uint32_t number)
{
	int descriptor = folder_open_numbered(recording->folder, TRACE_STREAM_PREFIX, number);

	return (struct stream_reader){ descriptor, number, .packet = recording->packet };
}

/* Returns whether the stream was read to its end, and the recording had not stopped early. */
static bool decode_stream(struct recording_reader *recording, struct listed_stream *listed,
			  const struct section *section, struct decoder *decoder,
			  const struct consumer *consumer)
{
	uint32_t number = listed->number;
	struct stream_reader stream = listed_stream_open(recording, number);

	stream.offset = section->offset;
	stream.sequence = section->sequence;
	stream.end_offset = section->end_offset;
	if (stream.descriptor < 0 && errno == ENOENT && recording->is_flight)
		status_report_loss(recording->run, recording->trace->path, LOSS_OVERWRITTEN, NULL);
	else if (stream.descriptor < 0)
		run_lose(recording->run, "cannot read %s/" TRACE_STREAM_PREFIX "%u: %s",
			 recording->folder, number, strerror(errno));
	if (stream.descriptor < 0)
		return false;

	off_t size = lseek(stream.descriptor, 0, SEEK_END);

	if (size > 0)
		stream_decode(&stream, decoder, recording->run, consumer);
	if (size > 0 && !section->offset) {
		listed->is_found = true;
		recording->trace->bytes += size;
	}
	if (stream.has_fault)
		stream_report_fault(&stream, recording->folder, recording->run);
	close(stream.descriptor);
	if (!stream.has_begun || stream.has_fault)
		return false;
	if (section->end_offset)
		return true;
	if (!consumer->stop)
		decoder_take_last_counts(decoder, recording->folder, number);
	if (stream.packet->state == PACKET_STOPPED &&
	    !(recording->status.header.losses & ~LOSS_OVERWRITTEN))
		run_lose(recording->run, "%s/" TRACE_STREAM_PREFIX "%u: recording stopped early",
			 recording->folder, number);
	return stream.packet->state != PACKET_STOPPED;
}

static bool decode_summary_v1(struct recording_reader *recording, struct listed_stream *listed,
			      struct decoder *decoder, struct consumer *consumer)
{
	g_autofree char *name = g_strdup_printf(SUMMARY_FILE_PREFIX "%u", listed->number);
	g_autoptr(GString) file = folder_read(recording->folder, name,
					      SUMMARY_MAX_PATHS * sizeof(struct summary_path_v1));
	struct error cause;

	if (!file)
		error_set(&cause, errno, "it cannot be read");

	bool valid = decode_stream(recording, listed, &whole_stream, decoder, consumer);

	recording->trace->bytes += file ? file->len : 0;
	/* A stream that defines no function has counted no call. */
	if (!decoder_thread(decoder) || (!file && !decoder_function(decoder, 0)))
		return valid;
	if (!file || summary_v1_play(file, decoder, recording->run, consumer, &cause) < 0)
		run_lose(recording->run, "%s/%s: %s", recording->folder, name, cause.message);
	return valid;
}

static void describe_thread(void *context, struct thread *thread)
{
	const struct recording_reader *recording = context;

	status_describe(&recording->status, recording->run, thread);
}

static struct decoder *begin_decoding(struct recording_reader *recording, struct consumer *consumer)
{
	struct decoder_options options = { recording->version, .skims = recording->skims,
					   .describe = describe_thread, .context = recording };
	struct decoder *decoder = decoder_new(recording->run, recording->trace, consumer, options);

	if (!decoder)
		g_error("out of memory");
	return decoder;
}

static void end_decoding(struct decoder *decoder, bool is_at_end)
{
	const struct thread *thread = decoder_thread(decoder);

	decoder_finish(decoder, is_at_end && thread ? thread->process->end_ns : 0);
}

/*
 * Reads a chain of streams as one, up to the first damage. Returns the stream after the damaged
 * one, or NULL.
 */
static struct listed_stream *read_chain(struct recording_reader *recording,
					struct listed_stream *listed, struct consumer *consumer)
{
	struct decoder *decoder = begin_decoding(recording, consumer);
	bool valid;

	for (;; listed = listed->next) {
		valid = listed->has_summary_v1
				? decode_summary_v1(recording, listed, decoder, consumer)
				: decode_stream(recording, listed, &whole_stream, decoder,
						consumer);
		if (!valid || !listed->next)
			break;
		decoder_continue(decoder);
	}
	end_decoding(decoder, valid);
	return listed->next;
}

void chains_read(struct recording_reader *recording, uint32_t begin, uint32_t end,
		 struct consumer *consumer)
{
	for (uint32_t i = begin; i < end; i++) {
		struct listed_stream *listed = &recording->streams[i];

		for (listed = listed->has_previous ? NULL : listed; listed && !consumer->stop;)
			listed = read_chain(recording, listed, consumer);
		/*
		 * A consumer that cannot be cloned writes as it goes, so it needs the file names
		 * now.
		 */
		if (!consumer->clone)
			run_tell_files_apart(recording->run);
	}
}

void chains_read_section(struct recording_reader *recording, uint32_t at,
			 const struct section *section, struct consumer *consumer,
			 struct thread_part *part)
{
	const struct record_list *preamble = &section->preamble;
	struct decoder *decoder = begin_decoding(recording, consumer);
	struct error ignored; /* an earlier section has met the same fault */
	bool valid = !preamble->size ||
		     decoder_feed(decoder, preamble->bytes, preamble->size, 0, &ignored) == 0;

	if (decoder_tracker(decoder))
		tracker_begin_part(decoder_tracker(decoder), part);
	valid = valid &&
		decode_stream(recording, &recording->streams[at], section, decoder, consumer);
	if (section->end_offset && decoder_tracker(decoder)) {
		tracker_cut_part(decoder_tracker(decoder), part);
		/* After a fault, the open calls are not those that the next section resumes. */
		part->cut_count = valid ? part->cut_count : 0;
	}
	end_decoding(decoder, valid && !section->end_offset);
}
