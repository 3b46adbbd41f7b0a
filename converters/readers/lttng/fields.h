/* Values out of Babeltrace's objects. What is absent, or of another type, reads as 0 or "". */
#ifndef CTRACE_LTTNG_FIELDS_H
#define CTRACE_LTTNG_FIELDS_H

#include <babeltrace2/babeltrace.h>
#include <glib.h>
#include <stdbool.h>

uint64_t field_integer(const bt_field *field);
const char *field_string(const bt_field *field);

/* `structure` may be NULL. */
uint64_t field_number(const bt_field *structure, const char *name);
const char *field_text(const bt_field *structure, const char *name);

/* Works around a bug of Babeltrace 2.0.4 for later components; see field_string(). */
void field_wipe_stale_texts(const bt_field *structure);

/* Appends an array of unsigned integers, `element_bytes` for each. */
void field_array(const bt_field *structure, const char *name, size_t element_bytes, GByteArray *to);

/* Appends a field of any type as people read it. */
void field_format(const bt_field *field, GString *to);

uint64_t environment_number(const bt_trace *trace, const char *name);
const char *environment_text(const bt_trace *trace, const char *name);

/* NULL for a message that only tells the time. */
const bt_stream *message_stream(const bt_message *message);

/* Returns false for a message that has no time. */
bool message_time(const bt_message *message, int64_t *unix_ns);
int64_t snapshot_time(const bt_clock_snapshot *snapshot);

/* Whether the stream has an event class whose name begins with `prefix`. */
bool stream_has_events(const bt_stream *stream, const char *prefix);

#endif
