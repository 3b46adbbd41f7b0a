/*
 * A buffered JSON writer that places the commas itself.
 *
 *	json_open(&json, stdout);
 *	json_begin_object(&json, NULL);
 *	json_text(&json, "name", name);
 *	json_end_object(&json);
 *	return json_close(&json);
 *
 * Every value takes the key that it has in its object, or NULL elsewhere.
 */
#ifndef CTRACE_JSON_H
#define CTRACE_JSON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum {
	JSON_BUFFER_BYTES = 1 << 16
};

/* Too large for the stack of a user's thread. */
struct json {
	FILE *out;
	bool in_markup; /* set it to escape <, > and &, for JSON inside HTML or XML */
	bool after_value;
	bool wants_line;
	int failure; /* the errno of the first write that failed */
	size_t used;
	char buffer[JSON_BUFFER_BYTES];
};

void json_open(struct json *json, FILE *out);

/*
 * Ends the line and writes the buffer to the stream, which stays open. Returns 0 or an errno value.
 */
int json_close(struct json *json);

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

/* Invalid UTF-8 becomes U+FFFD, and control characters are escaped. */
void json_text(struct json *json, const char *key, const char *text);
void json_text_part(struct json *json, const char *key, const char *text, size_t size);
void json_unsigned(struct json *json, const char *key, uint64_t value);
void json_signed(struct json *json, const char *key, int64_t value);
void json_bool(struct json *json, const char *key, bool value);

/* Up to 9 places; null unless the value is finite and below 1e20. */
void json_decimal(struct json *json, const char *key, double value, unsigned places);

/* Writes value / 1000 exactly: nanoseconds as microseconds. */
void json_thousandths(struct json *json, const char *key, uint64_t value);

/* Starts a new line before the next value. */
void json_line(struct json *json);

/* Appends text that is already JSON: values, or members of an object. */
void json_verbatim(struct json *json, const char *text, size_t size);

/*
 * Like json_verbatim(), without a copy: write up to `size` bytes at the result, then pass their end
 * to json_commit(). `size` must be much smaller than JSON_BUFFER_BYTES.
 */
char *json_reserve(struct json *json, size_t size);

static inline void json_commit(struct json *json, const char *end)
{
	json->used = end - json->buffer;
}

#endif
