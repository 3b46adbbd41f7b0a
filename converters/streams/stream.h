/* Reads one stream file, packet by packet. It may still be growing. */
#ifndef CTRACE_STREAMS_STREAM_H
#define CTRACE_STREAMS_STREAM_H

#include "converters/streams/decoder.h"

/* Set the first three fields, and zero the rest. For a section, also set where it lies. */
struct stream_reader {
	int descriptor;
	uint32_t number;
	struct trace_packet *packet; /* a buffer of TRACE_MAX_PACKET_BYTES */
	size_t record_bytes;         /* how many bytes of records were read into `packet` */
	uint64_t offset;             /* of `packet`; after a fault, of the skipped bytes */
	uint32_t sequence;
	uint64_t end_offset; /* of a section, or 0 */
	bool has_begun;
	bool has_fault;
	struct error fault;
};

/* Reads the next packet, or as much of it as the file has. Returns false if there is none. */
bool stream_next(struct stream_reader *stream);

/* Decodes the packets, until a packet or a record is damaged or the consumer stops. */
void stream_decode(struct stream_reader *stream, struct decoder *decoder, struct run *run,
		   const struct consumer *consumer);

/* Notes the fault as a loss. */
void stream_report_fault(const struct stream_reader *stream, const char *folder, struct run *run);

#endif
