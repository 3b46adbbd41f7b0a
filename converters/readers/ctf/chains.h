/*
 * Decodes the streams of one recording. A chain is one stream, or those of a thread under --last.
 */
#ifndef CTRACE_CTF_CHAINS_H
#define CTRACE_CTF_CHAINS_H

#include "converters/readers/ctf/status.h"
#include "converters/readers/shards/sections.h"
#include "converters/streams/thread_part.h"

struct listed_stream {
	uint32_t number;
	uint64_t bytes;         /* when it was listed; 0 if it cannot be decoded */
	bool begins_with_calls; /* or else it may only list a module's functions */
	bool has_summary_v1;
	bool is_found;              /* it existed when it was read, and was not empty */
	bool has_previous;          /* its predecessor in the chain is in the list too */
	struct listed_stream *next; /* in its chain */
};

struct recording_reader {
	char *folder;
	uint32_t version; /* of the format */
	struct run *run;
	struct trace *trace;
	struct status status;
	struct summaries *summaries;   /* they take their streams out of the list */
	struct trace_packet *packet;   /* only the pages that are used take memory */
	struct listed_stream *streams; /* in order of number */
	uint32_t stream_count;
	int64_t whole_since_unix_ns; /* from when --last has kept every thread's calls; or 0 */
	uint64_t flushed_ticks;
	bool is_flight; /* --last deletes streams, even while we read */
	bool has_summaries;
	bool skims; /* as the whole run does; a shard's run does not know */
};

/* Its descriptor is negative if that fails. */
struct stream_reader listed_stream_open(const struct recording_reader *recording, uint32_t number);

/* Reads the chains that begin at these places in the list. */
void chains_read(struct recording_reader *recording, uint32_t begin, uint32_t end,
		 struct consumer *consumer);

/* Reads a section of the stream at this place in the list, and fills `part` for the seam. */
void chains_read_section(struct recording_reader *recording, uint32_t at,
			 const struct section *section, struct consumer *consumer,
			 struct thread_part *part);

#endif
