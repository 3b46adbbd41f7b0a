/*
 * A buffer that is appended to, patched and then read back. When it outgrows its memory, it spills
 * to a temporary file.
 */
#ifndef CTRACE_SPILL_BUFFER_H
#define CTRACE_SPILL_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	SPILL_BUFFER_BYTES = 16 << 20
};

/* Allocate it zeroed, on the heap. After a failure, every function does nothing. */
struct spill_buffer {
	int failure; /* an errno value */
	bool has_file;
	int file;
	uint64_t size;
	uint64_t buffer_offset; /* where `buffer` begins among all the bytes */
	char buffer[SPILL_BUFFER_BYTES];
};

/* Returns the offset of the new bytes. `size` must be at most SPILL_BUFFER_BYTES. */
uint64_t spill_buffer_append(struct spill_buffer *spill, const void *bytes, size_t size);

/*
 * A patch or a read must lie within the bytes of one append. Reading begins with a rewind, after
 * the last append or patch, and is fastest in order of offset.
 */
void spill_buffer_patch(struct spill_buffer *spill, uint64_t offset, const void *bytes,
			size_t size);
void spill_buffer_rewind(struct spill_buffer *spill);
bool spill_buffer_read(struct spill_buffer *spill, uint64_t offset, void *bytes, size_t size);

void spill_buffer_close(struct spill_buffer *spill);

#endif
