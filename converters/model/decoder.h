/* Decodes the packets of one stream, given in order, and drives a tracker for each thread. */
#ifndef CTRACE_DECODER_H
#define CTRACE_DECODER_H

#include "common/base/error.h"
#include "converters/model/call.h"

struct decoder;

/* Returns NULL when out of memory. */
struct decoder *decoder_new(struct run *run, struct trace *trace, struct consumer *consumer);

/* Has `describe` called for each thread before it begins, to add what the records do not say. */
void decoder_on_thread(struct decoder *decoder,
		       void (*describe)(void *context, struct thread *thread), void *context);

/* For a stream in an older format, in which the record types of newer formats are damage. */
void decoder_set_version(struct decoder *decoder, uint32_t version);

/* Lets definitions skip numbers, repeat and come in any order, as in a part of a stream. */
void decoder_allow_gaps(struct decoder *decoder);

/*
 * Decodes `size` bytes of whole records, which followed a packet header that had `begin_ticks`.
 * Returns 0, or -1 at the first that is invalid: those before it have been handed on, and only
 * decoder_finish() may follow.
 */
int decoder_feed(struct decoder *decoder, const void *records, size_t size, uint64_t begin_ticks,
		 struct error *error);

/* The records that follow are those of the next stream of a chain, in which open calls go on. */
void decoder_continue(struct decoder *decoder);

/* The function with this number in the stream, or NULL. */
struct function *decoder_function(const struct decoder *decoder, uint32_t number);

/* The thread whose records came last, or NULL. */
struct thread *decoder_thread(const struct decoder *decoder);

/* Ends open calls as unfinished, at `end_ns` or the last record if that is later, and frees. */
void decoder_finish(struct decoder *decoder, uint64_t end_ns);

#endif
