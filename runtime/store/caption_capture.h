/* Copies a caption's raw values out of the program. */
#ifndef CTRACE_CAPTION_CAPTURE_H
#define CTRACE_CAPTION_CAPTURE_H

#include <stdbool.h>

#include "runtime/store/readable.h"

enum {
	MAX_SCALAR_BYTES = 1 + 2 * sizeof(uint64_t) /* what a number takes in a caption, at most */
};

/* Writes at most function->caption_bytes to `out`, laid out as common/format/caption.h says. */
size_t caption_capture(const struct ctrace_function *function, const uint64_t *words,
		       const struct surroundings *surroundings, uint8_t *out);

/* For a caption that is only numbers, of at most a word each. */
bool caption_is_plain(const struct ctrace_function *function);
size_t caption_capture_plain(const struct ctrace_function *function, const uint64_t *words,
			     uint8_t *out);

/* Returns 0 if that would take more room, or a system call. It may write a word beyond `room`. */
size_t caption_capture_quickly(const struct ctrace_function *function, const uint64_t *words,
			       const struct surroundings *surroundings, uint8_t *out, size_t room);

/* One value that counts from `words`, always checked. */
size_t caption_capture_value(const struct ctrace_value *value, const uint64_t *words,
			     const struct surroundings *surroundings, uint8_t *out);

/* Moves `address` along the value's hops. Returns false at a null or unreadable pointer. */
bool caption_locate(const struct ctrace_value *value, uint64_t *address);

/* Returns false if a byte is unreadable. */
bool caption_read(void *to, uintptr_t from, size_t bytes);

#endif
