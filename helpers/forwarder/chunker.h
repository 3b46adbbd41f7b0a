/* Cuts one stream's records into chunks that each decode alone; see struct packed_chunk. */
#ifndef CTRACE_CHUNKER_H
#define CTRACE_CHUNKER_H

#include <glib.h>

#include "common/format/lttng_format.h"
#include "common/format/record.h"
#include "helpers/forwarder/clock_map.h"

struct chunker;

/* `map` is the recording's, and must stay valid. */
struct chunker *chunker_new(const struct clock_map *map);
void chunker_free(struct chunker *chunker);

/*
 * How many bytes of records a chunk should have, so that its preface and stack are a small part of
 * it.
 */
size_t chunker_preferred_bytes(const struct chunker *chunker);

/*
 * Takes the complete, valid records at the cursor, up to a limit in time, and moves the cursor past
 * them. Unless `chunk` is NULL, builds a chunk of them there, with is_last, sent_until_ns and gaps
 * left 0. Returns the number of calls among them.
 */
uint64_t chunker_take(struct chunker *chunker, struct record_cursor *cursor, GByteArray *chunk);

/*
 * For a stream that has ended: sets `records` to the counts that only its counter file has, at the
 * time `ticks`. Returns false if the file is needed but cannot be read.
 */
bool chunker_last_counts(struct chunker *chunker, const char *counter_path, uint64_t ticks,
			 GByteArray *records);

/* The time of the last record that was taken, or 0. */
int64_t chunker_end_ns(const struct chunker *chunker);

#endif
