#include "common/events/events.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/format/source_path.h"

const char *const lock_kind_names[LOCK_KINDS] = {
	[LOCK_MUTEX] = "mutex",         [LOCK_RWLOCK] = "rwlock", [LOCK_CONDITION] = "condition",
	[LOCK_SEMAPHORE] = "semaphore", [LOCK_FUTEX] = "futex",
};

static bool read_strings(const uint8_t *at, const uint8_t *end, const char **strings, int count)
{
	for (int i = 0; i < count; i++, at++) {
		strings[i] = (const char *)at;
		if (at >= end || !(at = memchr(at, 0, end - at)))
			return false;
	}
	return true;
}

static bool is_number(const char *pattern)
{
	return strcmp(pattern, "#{i8}") == 0 || strcmp(pattern, "#{u8}") == 0 ||
	       strcmp(pattern, "#{f8}") == 0;
}

bool event_read(unsigned kind, const uint8_t *bytes, size_t size, struct event *event)
{
	const struct trace_event *fields = (const struct trace_event *)bytes;
	const char *strings[3];

	if (kind < EXTENSION_MARK || kind > EXTENSION_FLOW || size < sizeof *fields ||
	    fields->value_bytes > size - sizeof *fields ||
	    !read_strings(fields->values + fields->value_bytes, bytes + size, strings, 3))
		return false;
	event->name = strings[0];
	event->file = source_path_as_given(strings[1]);
	event->line = fields->line;
	event->is_pointer = strcmp(strings[2], "#{p}") == 0;
	caption_format(strings[2], fields->values, fields->value_bytes, event->value,
		       sizeof event->value);
	event->is_finite =
		is_number(strings[2]) && isdigit((unsigned char)event->value[*event->value == '-']);
	return true;
}

bool lock_event_read(unsigned kind, const uint8_t *bytes, size_t size, struct lock_event *event)
{
	const char *strings[2];

	if (kind != EXTENSION_LOCK || size < sizeof event->fields ||
	    !read_strings(bytes + sizeof event->fields, bytes + size, strings, 2))
		return false;
	memcpy(&event->fields, bytes, sizeof event->fields);
	event->name = strings[0];
	event->file = source_path_as_given(strings[1]);
	return event->fields.kind < LOCK_KINDS && event->fields.action <= LOCK_WAKES_ALL;
}

bool caption_event_read(unsigned kind, const uint8_t *bytes, size_t size,
			struct caption_event *event)
{
	const struct trace_caption *fields = (const struct trace_caption *)bytes;

	if ((kind != EXTENSION_CAPTION && kind != EXTENSION_RESULT) || size < sizeof *fields ||
	    (size_t)fields->value_bytes + fields->result_bytes > size - sizeof *fields)
		return false;
	event->entry = (struct caption_values){ fields->values, fields->value_bytes };
	event->result = (struct caption_values){ fields->values + fields->value_bytes,
						 fields->result_bytes };
	return read_strings(event->result.at + event->result.left, bytes + size, &event->pattern,
			    1);
}

static void describe_caption(unsigned kind, const struct caption_event *caption,
			     char text[CAPTION_TEXT_BYTES])
{
	int start = snprintf(text, CAPTION_TEXT_BYTES, "%s",
			     kind == EXTENSION_RESULT ? "returns " : "");

	caption_format_call(
		caption->pattern, kind == EXTENSION_RESULT ? caption->result : caption->entry,
		caption->result, CAPTION_NO_RESULT, text + start, CAPTION_TEXT_BYTES - start);
}

static void describe_lock(const struct lock_event *lock, char text[CAPTION_TEXT_BYTES])
{
	const char *verb = lock->fields.action == LOCK_WAITS ? "waits for" : "ends a wait for";

	if (*lock->name)
		snprintf(text, CAPTION_TEXT_BYTES, "%s %s", verb, lock->name);
	else
		snprintf(text, CAPTION_TEXT_BYTES, "%s 0x%" PRIx64, verb, lock->fields.address);
}

bool extension_describe(unsigned kind, const uint8_t *bytes, size_t size,
			char text[CAPTION_TEXT_BYTES])
{
	struct lock_event lock;
	struct caption_event caption;
	struct event event;

	if (caption_event_read(kind, bytes, size, &caption)) {
		describe_caption(kind, &caption, text);
		return true;
	}
	if (lock_event_read(kind, bytes, size, &lock)) {
		describe_lock(&lock, text);
		return true;
	}
	if (!event_read(kind, bytes, size, &event))
		return false;

	const char *joint = kind == EXTENSION_COUNTER ? " = " : " ";

	return snprintf(text, CAPTION_TEXT_BYTES, "%s%s%s",
			kind == EXTENSION_MARK ? "" : event.name,
			kind == EXTENSION_MARK ? "" : joint, event.value) >= 0;
}
