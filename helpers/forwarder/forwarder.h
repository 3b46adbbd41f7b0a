/*
 * The forwarder empties the spool, a trace directory that programs record into, as it fills. It
 * works in rounds, in each of which every stream sends a limited number of chunks.
 */
#ifndef CTRACE_FORWARDER_H
#define CTRACE_FORWARDER_H

#include <glib.h>
#include <sys/stat.h>

#include "common/format/session_shm.h"
#include "helpers/forwarder/clock_map.h"

struct forwarder {
	uint64_t id;
	struct session_shm *shm;
	const char *spool;
	GHashTable *recordings; /* by folder name */
	uint32_t streams;       /* these two count the numbers given out */
	uint32_t switch_files;
	/* See struct packed_chunk for these three. All times are on the forwarder's clock. */
	int64_t epoch_ns;
	int64_t sent_until_ns;
	uint32_t gaps;

	/* About the current round. */
	int64_t now_ns;
	int64_t unsent_since_ns; /* the time of the oldest record that is still unsent */
	uint64_t bytes;
	uint64_t freed_bytes; /* of disk space, in the current recording */
	bool has_unsent;      /* some records of that recording could not be read */
	bool is_awaited;      /* `record`, or a program that is ending, waits for it */
	bool flushes_writers; /* before this round */
	bool is_final;

	GByteArray *records; /* scratch buffers */
	GByteArray *chunk;
};

/* Sends the event `progress`. */
void forwarder_tell_progress(const struct forwarder *forwarder);

/* Runs one round. */
void spool_send(struct forwarder *forwarder);

/* Deletes a file of the spool, and adds its size to `freed_bytes`. */
static inline void forwarder_delete(struct forwarder *forwarder, const char *path)
{
	struct stat facts;

	if (stat(path, &facts) == 0 && unlink(path) == 0)
		forwarder->freed_bytes += facts.st_size;
}

/* A stream file, which the writer may still be writing. Takes over `path`. */
struct spooled_stream *spooled_stream_new(struct forwarder *forwarder, char *path,
					  const struct clock_map *clock);

/* A switch file. Returns NULL until the recording has a file of that number, with a header. */
struct spooled_switches *spooled_switches_open(const char *recording, uint32_t number,
					       struct forwarder *forwarder);

/*
 * Each sends what is new, and adds the disk space that it frees to `freed_bytes`. Once the file has
 * ended, each frees its first argument and returns false.
 */
bool spooled_stream_send(struct spooled_stream *stream, struct forwarder *forwarder);
bool spooled_switches_send(struct spooled_switches *file, struct forwarder *forwarder);

#endif
