/* Decodes the packets of one stream, given in order, and drives a tracker for each thread. */
#ifndef CTRACE_DECODER_H
#define CTRACE_DECODER_H

#include "common/base/error.h"
#include "converters/model/call.h"

struct decoder;

/* Returns NULL when out of memory. */
struct decoder *decoder_new(struct run *run, struct trace *trace, struct consumer *consumer);

/* `describe` is then called before each thread begins, to add facts that its records lack. */
void decoder_on_thread(struct decoder *decoder,
		       void (*describe)(void *context, struct thread *thread), void *context);

/* For a stream in an older format, in which the record types of newer formats are damage. */
void decoder_set_version(struct decoder *decoder, uint32_t version);

/*
 * Lets definitions skip numbers, repeat and come in any order, for a stream whose start is missing.
 */
void decoder_allow_gaps(struct decoder *decoder);

/*
 * Decodes `size` bytes of whole records; `begin_ticks` is from their packet's header. Returns 0, or
 * -1 at the first invalid record. In that case the consumer has had the earlier records, and only
 * decoder_finish() may be called.
 */
int decoder_feed(struct decoder *decoder, const void *records, size_t size, uint64_t begin_ticks,
		 struct error *error);

/* Moves on to the next stream of a --last chain. The calls that are open stay open. */
void decoder_continue(struct decoder *decoder);

/* The function with this number in the stream, or NULL. */
struct function *decoder_function(const struct decoder *decoder, uint32_t number);

/* The thread whose records came last, or NULL. */
struct thread *decoder_thread(const struct decoder *decoder);

/* Ends the thread. Its open calls end as unfinished, at `end_ns` or its last record if later. */
void decoder_end_thread(struct decoder *decoder, uint64_t end_ns);

/* Ends the thread in that way, and frees the decoder. */
void decoder_finish(struct decoder *decoder, uint64_t end_ns);

#endif
