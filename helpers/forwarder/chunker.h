/* Cuts one stream's records into chunks that each decode alone; see struct packed_chunk. */
#ifndef CTRACE_CHUNKER_H
#define CTRACE_CHUNKER_H

#include <glib.h>

#include "common/format/lttng_format.h"
#include "common/format/record.h"

struct chunker;

struct chunker *chunker_new(void);
void chunker_free(struct chunker *chunker);

/*
 * How many bytes of records a chunk should have, so that its preface and stack are a small part of
 * it.
 */
size_t chunker_preferred_bytes(const struct chunker *chunker);

/*
 * Takes the complete, valid records at the cursor, and moves the cursor past them. Unless `chunk`
 * is NULL, builds a chunk of them there, with is_last and sent_until_ns left 0. Returns the number
 * of calls among them.
 */
uint64_t chunker_take(struct chunker *chunker, struct record_cursor *cursor, GByteArray *chunk);

/*
 * For a stream that has ended: sets `records` to the counts that only its counter file has, at the
 * time `ticks`. Returns false if the file is needed but cannot be read.
 */
bool chunker_last_counts(struct chunker *chunker, const char *counter_path, uint64_t ticks,
			 GByteArray *records);

/* 0 until the stream's first record has been taken. */
int64_t chunker_unix_ns(const struct chunker *chunker, uint64_t ticks);

#endif
