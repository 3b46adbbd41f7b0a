/* Copies a caption's raw values out of the program. */
#ifndef CTRACE_CAPTION_CAPTURE_H
#define CTRACE_CAPTION_CAPTURE_H

#include <stdbool.h>

#include "common/abi/probe_abi.h"

/* Writes at most function->caption_bytes to `out`, laid out as common/format/caption.h says. */
size_t caption_capture(const struct ctrace_function *function, const uint64_t *words, uint8_t *out);

/* The same for one value that counts from `word`, always checked. */
size_t caption_capture_value(const struct ctrace_value *value, uint64_t word, uint8_t *out);

/* Moves `address` along the value's hops. Returns false at a null or unreadable pointer. */
bool caption_locate(const struct ctrace_value *value, uint64_t *address);

#endif
