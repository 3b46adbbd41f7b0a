/* Bytes that are appended, patched and then read back: in memory while few, else in a file. */
#ifndef CTRACE_SPILL_BUFFER_H
#define CTRACE_SPILL_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	SPOOL_BUFFER_BYTES = 16 << 20
};

/* Start with all zero, on the heap. After a failure, nothing has any effect. */
struct spool {
	int failure; /* an errno value */
	bool has_file;
	int file;
	uint64_t size;
	uint64_t buffer_offset; /* of the buffer's first byte in the whole */
	char buffer[SPOOL_BUFFER_BYTES];
};

/* Returns where the bytes lie. They must fit the buffer. */
uint64_t spool_append(struct spool *spool, const void *bytes, size_t size);

/* Each takes a part of what one spool_append() added. Reading comes last, and goes forward. */
void spool_patch(struct spool *spool, uint64_t offset, const void *bytes, size_t size);
void spool_rewind(struct spool *spool);
bool spool_read(struct spool *spool, uint64_t offset, void *bytes, size_t size);

void spool_close(struct spool *spool);

#endif
