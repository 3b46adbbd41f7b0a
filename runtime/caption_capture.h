/* Copies a caption's raw values out of the program. */
#ifndef CTRACE_CAPTION_CAPTURE_H
#define CTRACE_CAPTION_CAPTURE_H

#include "runtime/probe_abi.h"

/* Writes at most function->caption_bytes to `out`, laid out as converters/core/caption.h says. */
size_t caption_capture(const struct ctrace_function *function, const uint64_t *words, uint8_t *out);

#endif
