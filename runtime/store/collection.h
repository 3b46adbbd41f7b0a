/*
 * Keeps streams in memory, for the C API.
 *
 * Each thread writes into a buffer of its own, and copies it into the collection when it is full.
 * Whoever ends the collection copies what is in all the buffers. Both hold the process's lock, so
 * a probe that was interrupted can never write into a collection that is being read or is gone.
 */
#ifndef CTRACE_COLLECTION_H
#define CTRACE_COLLECTION_H

#include "runtime/store/stream.h"

struct collected_packet {
	struct collected_packet *next;
	uint64_t begin_ticks;
	size_t bytes;
	uint8_t records[];
};

/* One thread's packets. A thread that reuses an ended thread's recorder continues its stream. */
struct collected_thread {
	struct collected_thread *next;
	struct collected_thread *first_in_stream;
	struct collected_packet *first, *last;
	const struct trace_packet *buffer; /* NULL once the last packet is copied */
	size_t buffer_bytes;
	char name[16]; /* if it took one after its first probe */
	void *reader;  /* for whoever reads the collection */
};

struct collection {
	/* The caller sets these, and the rest to zero. */
	uint8_t *memory;
	size_t limit_bytes; /* the size of `memory` */
	size_t call_bytes;  /* how much of the limit a call takes, at least */
	uint32_t modes;     /* MODE_MEMORY or 0 */
	bool omits_captions;

	struct collected_thread *first, *last; /* in the order of their first probes */
	uint64_t begin_ticks, end_ticks;
	size_t used_bytes;
	size_t taken_bytes; /* of the limit: by what is copied, and by the room kept for buffers */
	bool is_full;
};

/* It also sets what the stream takes. A packet that begins before `has_thread` begins a thread. */
extern const struct stream_storage collection_storage;

/* These two need the process's lock, and the generation must then advance. */
void collection_open(struct collection *collection);
void collection_close(void); /* does nothing if none is open, as when it has filled up */

/* Any thread may call it for the stream of any other. */
void collection_rename_thread(const struct stream *stream, const char name[16]);

#endif
