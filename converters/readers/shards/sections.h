/*
 * Cuts one large stream into sections that can be decoded at the same time. It skims the records
 * for the definitions and the open calls, which takes about a fifth of the time of decoding them.
 */
#ifndef CTRACE_SECTIONS_H
#define CTRACE_SECTIONS_H

#include "converters/streams/stream.h"
#include "converters/summary/record_list.h"

struct section {
	struct record_list preamble; /* empty for the first; the taker frees it */
	uint64_t offset;             /* of its first packet */
	uint32_t sequence;           /* of that packet */
	uint64_t end_offset;         /* 0 for the last, which goes on to the stream's end */
};

/*
 * Gives `take` one section or more, in order. Each but the last has at least `least_bytes`, and
 * only records of the stream's first thread. A damaged packet lies in the last.
 */
void sections_cut(struct stream_reader *stream, uint64_t least_bytes,
		  void (*take)(void *context, struct section section), void *context);

#endif
