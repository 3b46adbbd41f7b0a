/*
 * A list of integers as one JSON string, which assets/page/column.js reads. It takes about half the
 * bytes of a JSON array.
 *
 * A number's sign is its lowest bit. Each character is a base-64 digit with five bits of the
 * number, low bits first; the sixth bit says that more follow.
 */
#ifndef CTRACE_COLUMN_H
#define CTRACE_COLUMN_H

#include <glib.h>

#include "common/base/json.h"

/* Start with all zero. */
struct column {
	GString *digits;
	int64_t last;
};

void column_add(struct column *column, int64_t value);

/* Adds the difference from the last value that was added so. */
void column_add_step(struct column *column, int64_t value);

/* Writes the column, and empties it. */
void column_write(struct json *json, const char *key, struct column *column);

#endif
