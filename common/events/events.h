/* Reads the extensions of marks, counters, flows, locks and captions. Any bytes are safe. */
#ifndef CTRACE_EVENTS_H
#define CTRACE_EVENTS_H

#include <stdbool.h>

#include "common/format/caption.h"
#include "common/format/trace_format.h"

/* A mark, a counter or a flow. The strings lie in the extension's bytes. */
struct event {
	const char *name, *file;
	uint32_t line;
	bool is_pointer;
	bool is_finite;                 /* `value` is a number as JSON has them */
	char value[CAPTION_TEXT_BYTES]; /* a mark's caption, a counter's number or a flow's id */
};

struct lock_event {
	struct trace_lock fields;
	const char *name, *file;
};

/* A whole caption, or a result. */
struct caption_event {
	const char *pattern;
	struct caption_values entry, result;
};

/* Each returns false if the extension is of another kind, or damaged. */
bool event_read(unsigned kind, const uint8_t *bytes, size_t size, struct event *event);
bool lock_event_read(unsigned kind, const uint8_t *bytes, size_t size, struct lock_event *event);
bool caption_event_read(unsigned kind, const uint8_t *bytes, size_t size,
			struct caption_event *event);

/* Writes a phrase such as "waits for database" or "queue = 3". */
bool extension_describe(unsigned kind, const uint8_t *bytes, size_t size,
			char text[CAPTION_TEXT_BYTES]);

extern const char *const lock_kind_names[LOCK_KINDS];

#endif
