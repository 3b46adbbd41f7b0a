/*
 * Adds to a summary what its streams have beyond its bookmarks. The observer does so and saves the
 * result. A reader does so in memory, so it misses nothing if the observer is behind or is gone.
 */
#ifndef CTRACE_CATCH_UP_H
#define CTRACE_CATCH_UP_H

#include "converters/model/run.h"
#include "converters/summary/summary.h"

/* A stream whose calls belong in a summary. */
struct summed_stream {
	uint32_t number;
	struct summary_key key;
	struct trace_clock clock;
	uint64_t head_bytes;  /* the packets that tell the above, which stay until it is deleted */
	bool keeps;           /* it has MODE_KEEPS */
	bool is_last_reading; /* the caller sets it: its writer is gone, or nothing will be saved */
};

/* For one recording. Set `folder`, and zero the rest. */
struct catch_up {
	const char *folder;
	bool frees_switches;    /* so calls that are open must get their time up to now */
	struct run *reader_run; /* is told why calls are missing; NULL in the observer */
	struct keep_limits limits;
	uint64_t flushed_ticks; /* the files have every thread's records until then */

	struct trace_packet *packet;
	struct run *schedules_run;
	struct schedules *schedules;
};

enum stream_kind {
	STREAM_UNREADABLE, /* it may yet be written */
	STREAM_ORDINARY,   /* recorded without --summary, or a list of functions */
	STREAM_SUMMED,
};

enum stream_kind catch_up_identify(struct catch_up *catch_up, uint32_t number,
				   struct summed_stream *stream);

/*
 * `end_ticks` is when the process ended, or 0. Returns false if calls are missing, and then the
 * summary must not be saved in place of the streams.
 */
bool catch_up_with(struct catch_up *catch_up, struct summary *summary,
		   const struct summed_stream *streams, uint32_t count, uint64_t end_ticks);

/* Afterwards it can be used again, and will see newer switches. */
void catch_up_clear(struct catch_up *catch_up);

/* Returns a descriptor or -1. `access` is O_RDONLY or O_RDWR. */
int summed_stream_open(const char *folder, uint32_t number, int access);

#endif
