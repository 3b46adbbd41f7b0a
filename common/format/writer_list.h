/*
 * DIR/RECORDING/.writers lists the recording's writers. Each holds a lock on its own entry. There
 * is mostly one, but processes with other options or in another IPC namespace get their own.
 */
#ifndef CTRACE_WRITER_LIST_H
#define CTRACE_WRITER_LIST_H

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>

#include "common/abi/probe_abi.h"

#define WRITER_LIST_FILE ".writers"

enum writer_state {
	WRITER_RECORDS,
	WRITER_PAUSED,
	WRITER_DONE, /* with --duration, or after a shortage that cannot pass */
	WRITER_STATES
};

struct writer_entry {
	struct ctrace_segment buffers;
	uint64_t options_hash;
	uint32_t pid_namespace; /* of the processes that may join; 0 for any */
	uint32_t is_busy;       /* the buffers may hold records that the files lack */
	uint32_t state;
	uint32_t flushes;       /* counts those that readers have asked for */
	uint64_t flushed_ticks; /* when the last of those began */
};

/* Locks beyond the entries. */
enum {
	WRITER_LIST_JOINING = 1 << 30, /* held while a process looks for a writer, or starts one */
	WRITER_LIST_FLUSHING,          /* shared, by those who wait for a flush */
};

static inline struct flock writer_entry_lock(uint32_t index, short type)
{
	return (struct flock){ .l_type = type,
			       .l_start = (off_t)(index * sizeof(struct writer_entry)),
			       .l_len = sizeof(struct writer_entry) };
}

struct writers_found {
	uint32_t live[WRITER_STATES];
	bool has_lost_records;  /* one has died with records in its buffers */
	bool is_late;           /* one did not answer in time */
	uint64_t flushed_ticks; /* the files have all until then; UINT64_MAX if none is live */
};

bool writer_list_read(int fd, uint32_t index, struct writer_entry *entry);
bool writer_list_is_live(int fd, uint32_t index);

/* Waits, for a few seconds at most, until the files have all that was recorded before. */
struct writers_found writer_list_flush(const char *folder);

#endif
