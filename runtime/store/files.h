/* The numbered files of a recording, and the room that --max-size leaves for them. */
#ifndef CTRACE_FILES_H
#define CTRACE_FILES_H

#include <stddef.h>
#include <stdint.h>

/*
 * Returns a descriptor or a negative errno value. None is kept for long: the program could close
 * it, and then reuse its number.
 */
long files_open(const char *prefix, uint32_t number, int flags);
long files_remove(const char *prefix, uint32_t number);

/* Takes up to `wanted` bytes. Returns 0 if fewer than `needed` remain. Both are whole pages. */
size_t files_claim_room(size_t needed, size_t wanted);
void files_return_room(size_t bytes);

#endif
