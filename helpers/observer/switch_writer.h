/* Writes a switch file. After a failure it writes no more, and the header says why. */
#ifndef CTRACE_SWITCH_WRITER_H
#define CTRACE_SWITCH_WRITER_H

#include <stdbool.h>

#include "common/base/error.h"
#include "common/format/switch_format.h"

struct switch_writer {
	int fd;
	char name[32];
	uint32_t part; /* that part_fd is open on, or 0; see spool_part_path() */
	int part_fd;
	struct switch_header header; /* the caller sets its clock */
	struct trace_status *status;
	uint64_t max_size; /* of the whole recording */
	bool is_forwarded; /* to LTTng */
	bool is_summed;
};

/* Whether earlier blocks may be freed. Each is then written once, and is full. */
static inline bool switch_blocks_stand_alone(const struct switch_writer *writer)
{
	return writer->is_forwarded || writer->is_summed;
}

/* A thread's newest block. The caller sets only its pid and tid. */
struct switch_chain {
	struct switch_block block;
	uint64_t offset;
};

/* Creates the file with the first free number from `number` on. Returns 0 or -1. */
int switch_writer_open(struct switch_writer *writer, uint32_t number, struct error *error);

void switch_writer_append(struct switch_writer *writer, struct switch_chain *chain,
			  const uint64_t *changes, uint32_t count);

/* Makes the appended changes visible to readers, as complete up to `until_ticks`. */
void switch_writer_commit(struct switch_writer *writer, uint64_t until_ticks);

#endif
