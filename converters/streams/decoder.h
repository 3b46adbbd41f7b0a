/* Decodes the packets of one stream, given in order, and drives a tracker for each thread. */
#ifndef CTRACE_DECODER_H
#define CTRACE_DECODER_H

#include "common/base/error.h"
#include "converters/model/call.h"

struct decoder;
struct record;

struct decoder_options {
	uint32_t version; /* of the stream's format; the record types of newer formats are damage */
	/* Definitions may skip numbers, repeat and come in any order: the start is missing. */
	bool allows_gaps;
	bool skims; /* takes only the counts and the number of samples, and skips all calls */
	/* Unless NULL, is called before each thread begins, to add facts that its records lack. */
	void (*describe)(void *context, struct thread *thread);
	void *context;
	/* Unless NULL, is called after each valid record that defines or counts something. */
	void (*observe)(void *context, const struct record *record);
	uint64_t not_before_ns; /* threads begin no earlier, since that time has been counted */
};

/* Returns NULL when out of memory. */
struct decoder *decoder_new(struct run *run, struct trace *trace, struct consumer *consumer,
			    struct decoder_options options);

/*
 * Decodes `size` bytes of whole records; `begin_ticks` is from their packet's header. Returns 0, or
 * -1 at the first invalid record. In that case the consumer has had the earlier records, and only
 * decoder_finish() may be called.
 */
int decoder_feed(struct decoder *decoder, const void *records, size_t size, uint64_t begin_ticks,
		 struct error *error);

/*
 * Gives the Unix times of the records that are fed next, in place of their process's clock. They
 * lie between these two moments. The times must be in order, and not negative.
 */
void decoder_set_times(struct decoder *decoder, uint64_t begin_ticks, int64_t begin_ns,
		       uint64_t end_ticks, int64_t end_ns);

/* Moves on to the next stream of a --last chain. The calls that are open stay open. */
void decoder_continue(struct decoder *decoder);

/* The function with this number in the stream, or NULL. */
struct function *decoder_function(const struct decoder *decoder, uint32_t number);

/* The site with this number in the stream, or NULL. */
const struct site *decoder_site(const struct decoder *decoder, uint32_t number);

/* That of the thread whose records came last, or NULL. It has had all those records. */
struct tracker *decoder_tracker(struct decoder *decoder);

/* The innermost open call, or NULL. Good until the next record. */
struct call *decoder_innermost(struct decoder *decoder);

/*
 * Call it where the records of stream number `stream` end, to take the counts that only its counter
 * file has. If it needs a file that is missing or damaged, the run becomes incomplete.
 */
void decoder_take_last_counts(struct decoder *decoder, const char *folder, uint32_t stream);

/* The time of the last record. */
uint64_t decoder_ticks(const struct decoder *decoder);

/* The thread whose records came last, or NULL. */
struct thread *decoder_thread(const struct decoder *decoder);

/* Ends the thread. Its open calls end as unfinished, at `end_ns` or its last record if later. */
void decoder_end_thread(struct decoder *decoder, uint64_t end_ns);

/* Ends the thread in that way, and frees the decoder. */
void decoder_finish(struct decoder *decoder, uint64_t end_ns);

#endif
