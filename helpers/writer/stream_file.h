/* Writes a stream's file and its counter file. Readers may follow both as they grow. */
#ifndef CTRACE_WRITER_STREAM_FILE_H
#define CTRACE_WRITER_STREAM_FILE_H

#include "helpers/writer/output.h"

/* All zero before its first packet. */
struct stream_file {
	void *lock; /* a mapping that keeps the file's shared flock() */
	uint32_t number;
	uint32_t part; /* in a spool: see spool_part_path(). The lock and offset are that part's. */
	int fd;        /* 0 between rounds, since there may be more streams than descriptors */
	uint64_t offset;
	struct trace_packet last; /* the header there, with the checksum that it would end with */
	uint64_t counter_bytes;
};

/* The functions that write return 0, or why they have failed. The file is valid either way. */

/* These two take a whole packet, whose `packet_bits` is its room in the file. */
enum trace_loss stream_file_add_packet(struct stream_file *file, struct output *output,
				       struct trace_packet *packet);
enum trace_loss stream_file_extend_packet(struct stream_file *file,
					  const struct trace_packet *packet);

/* Before the records that define the counters, there must be a file, if only one with none. */
enum trace_loss stream_file_save_counters(struct stream_file *file, struct output *output,
					  const uint64_t *values, uint32_t count);

/* Seals the last packet, and gives back the room after it. The lock stays. */
enum trace_loss stream_file_end(struct stream_file *file, struct output *output,
				enum trace_packet_state state);

static inline uint64_t stream_file_bytes(const struct stream_file *file)
{
	return file->offset + file->last.packet_bits / 8;
}

/* At the end of its turn in a round. */
void stream_file_rest(struct stream_file *file);

/* Tells readers that it has no writer, and zeroes it. */
void stream_file_unlock(struct stream_file *file);

/* Deletes an ended stream and its counters. */
void stream_file_delete(struct output *output, uint32_t number);

/* Returns a descriptor, or -1. */
int numbered_file_open(const char *prefix, uint32_t number, int flags);

/* Returns the file's size if it has deleted it, or else 0. */
uint64_t numbered_file_delete(const char *prefix, uint32_t number);

#endif
