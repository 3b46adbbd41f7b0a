/* Bytes that are appended, patched and then read back: in memory while few, else in a file. */
#ifndef CTRACE_SPILL_BUFFER_H
#define CTRACE_SPILL_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	SPILL_BUFFER_BYTES = 16 << 20
};

/* Start with all zero, on the heap. After a failure, nothing has any effect. */
struct spill_buffer {
	int failure; /* an errno value */
	bool has_file;
	int file;
	uint64_t size;
	uint64_t buffer_offset; /* of the buffer's first byte in the whole */
	char buffer[SPILL_BUFFER_BYTES];
};

/* Returns where the bytes lie. They must fit the buffer. */
uint64_t spill_buffer_append(struct spill_buffer *spill, const void *bytes, size_t size);

/* Each takes a part of what one spill_buffer_append() added. Reading comes last, and goes forward.
 */
void spill_buffer_patch(struct spill_buffer *spill, uint64_t offset, const void *bytes,
			size_t size);
void spill_buffer_rewind(struct spill_buffer *spill);
bool spill_buffer_read(struct spill_buffer *spill, uint64_t offset, void *bytes, size_t size);

void spill_buffer_close(struct spill_buffer *spill);

#endif
