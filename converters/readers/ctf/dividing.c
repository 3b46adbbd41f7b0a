#include "converters/readers/ctf/dividing.h"

#include <unistd.h>

#include "converters/readers/shards/shards.h"
#include "converters/streams/seam.h"

enum {
	MOST_SECTIONS = 8, /* more would only wait for the skimming */
	/* A section is as large as so many shards, since merging it repeats all the thread's paths.
	 */
	SHARDS_PER_SECTION = 8
};

/* The streams of one recording, while they are handed out as shards. */
struct dividing {
	struct recording_reader *recording;
	struct consumer *consumer;
	struct shards *shards;
	uint32_t large; /* the index of the stream that is read in sections, or UINT32_MAX */
	struct seam seam;
};

struct stream_group {
	struct shard shard;
	const struct recording_reader *recording;
	uint32_t begin, end; /* in the list */
};

struct stream_section {
	struct shard shard;
	struct dividing *dividing;
	struct section section;
	struct thread_part part;
};

/* Its packet is to be freed. */
static struct recording_reader view_for(const struct shard *shard,
					const struct recording_reader *recording)
{
	struct recording_reader view = *recording;

	view.run = shard->run;
	view.trace = shard->trace;
	view.packet = g_malloc(TRACE_MAX_PACKET_BYTES);
	return view;
}

static void read_group(struct shard *shard)
{
	const struct stream_group *group = (const struct stream_group *)shard;
	struct recording_reader view = view_for(shard, group->recording);

	chains_read(&view, group->begin, group->end, shard->consumer);
	g_free(view.packet);
}

static void read_section(struct shard *shard)
{
	struct stream_section *self = (struct stream_section *)shard;
	struct recording_reader view = view_for(shard, self->dividing->recording);

	chains_read_section(&view, self->dividing->large, &self->section, shard->consumer,
			    &self->part);
	free(self->section.preamble.bytes);
	g_free(view.packet);
}

static void join_section(struct shard *shard)
{
	struct stream_section *self = (struct stream_section *)shard;
	struct dividing *dividing = self->dividing;

	seam_join(&dividing->seam, &self->part, dividing->recording->run, dividing->consumer);
	if (!self->section.end_offset)
		seam_finish(&dividing->seam);
}

static void add_section(void *context, struct section section)
{
	struct stream_section *added = g_new0(struct stream_section, 1);

	added->shard = (struct shard){ .read = read_section, .merged = join_section };
	added->dividing = context;
	added->section = section;
	shards_add(added->dividing->shards, &added->shard);
}

static void add_sections(struct dividing *dividing)
{
	const struct recording_reader *recording = dividing->recording;
	const struct listed_stream *listed = &recording->streams[dividing->large];
	struct stream_reader stream = listed_stream_open(recording, listed->number);

	sections_cut(&stream,
		     MAX(listed->bytes / MOST_SECTIONS,
			 recording->run->min_shard_bytes * SHARDS_PER_SECTION),
		     add_section, dividing);
	if (stream.descriptor >= 0)
		close(stream.descriptor);
}

/* Skimming costs time, so it pays only where the other streams cannot keep a second core busy. */
static uint32_t find_large_stream(const struct recording_reader *recording)
{
	uint64_t all_bytes = 0;

	for (uint32_t i = 0; i < recording->stream_count; i++)
		all_bytes += recording->streams[i].bytes;
	for (uint32_t i = 0; i < recording->stream_count; i++) {
		const struct listed_stream *listed = &recording->streams[i];

		if (listed->bytes > all_bytes / 3 * 2 &&
		    listed->bytes / 2 / SHARDS_PER_SECTION >= recording->run->min_shard_bytes &&
		    !listed->next && !listed->has_previous && !listed->has_summary_v1)
			return i;
	}
	return UINT32_MAX;
}

/* Returns the end of the group of streams that begins there. */
static uint32_t end_of_group(const struct dividing *dividing, uint32_t at)
{
	const struct recording_reader *recording = dividing->recording;
	uint64_t bytes = 0;

	for (; at < recording->stream_count && at != dividing->large; at++) {
		const struct listed_stream *listed = &recording->streams[at];

		/* A shard of definitions alone would save less than it takes to merge. */
		if (listed->has_previous || !listed->begins_with_calls)
			continue;
		if (bytes >= recording->run->min_shard_bytes)
			break;
		for (; listed; listed = listed->next)
			bytes += listed->bytes;
	}
	return at;
}

void recording_read_streams(struct recording_reader *recording, struct consumer *consumer)
{
	struct dividing dividing = { recording, consumer,
				     .large = consumer->takes_parts ? find_large_stream(recording)
								    : UINT32_MAX };

	if (!consumer->clone || end_of_group(&dividing, 0) == recording->stream_count) {
		chains_read(recording, 0, recording->stream_count, consumer);
		return;
	}
	dividing.shards = shards_open(recording->run, recording->trace, consumer);
	for (uint32_t at = 0; at < recording->stream_count;) {
		if (at == dividing.large) {
			add_sections(&dividing);
			at++;
			continue;
		}

		struct stream_group group = {
			{ .read = read_group }, recording, at, end_of_group(&dividing, at)
		};

		shards_add(dividing.shards, g_memdup2(&group, sizeof group));
		at = group.end;
	}
	shards_close(dividing.shards);
}
