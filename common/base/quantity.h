/* Option values. Each parser returns 0, or -1 with a message that quotes the text. */
#ifndef CTRACE_QUANTITY_H
#define CTRACE_QUANTITY_H

#include <stddef.h>
#include <stdint.h>

#include "common/base/error.h"

/* A whole number from `least` to `most`. */
int parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *count,
		struct error *error);

/* "4096", "64K", "1.5G" */
int parse_size(const char *text, uint64_t *bytes, struct error *error);

/* "250us", "1.5s". Only 0 needs no unit. */
int parse_duration(const char *text, uint64_t *duration_ns, struct error *error);

/* "db::find:10ms". Gives the length of the part before the last colon. */
int parse_glob_and_duration(const char *text, size_t *glob_length, uint64_t *duration_ns,
			    struct error *error);

/* "1ms~2s". Without its first half it starts at 0; without its second it ends at UINT64_MAX. */
int parse_range(const char *text, uint64_t *begin_ns, uint64_t *end_ns, struct error *error);

/* One of `words`, which ends with NULL. Returns its index, or -1. */
int parse_choice(const char *text, const char *const *words, struct error *error);

#endif
