/* Reads one stream file, packet by packet. It may still be growing. */
#ifndef CTRACE_STREAM_H
#define CTRACE_STREAM_H

#include "converters/core/call.h"
#include "converters/readers/status.h"

struct stream_file {
	const char *path;
	uint32_t number;
	uint8_t *buffer; /* of TRACE_MAX_PACKET_BYTES */
};

/* Finds the stream's process. Returns false if its first packet is unsound. */
bool stream_peek(const struct stream_file *file, struct trace_process *process);

/* Hands on the calls up to the first damage, which becomes a loss. Returns the file's size. */
uint64_t stream_read(const struct stream_file *file, const struct status *status, struct run *run,
		     struct trace *trace, struct consumer *consumer);

#endif
