#include "runtime/events/events.h"

#include "runtime/store/caption_capture.h"

enum {
	PLANNED_VALUE_BYTES = 320 /* a plan lies on the program's stack */
};

static enum trace_extension_kind kind_of(const struct ctrace_function *event)
{
	if (event->flags & CTRACE_FUNCTION_COUNTER)
		return EXTENSION_COUNTER;
	return event->flags & CTRACE_FUNCTION_FLOW ? EXTENSION_FLOW : EXTENSION_MARK;
}

void events_write_caption(struct transaction *tx, enum trace_extension_kind kind,
			  const struct trace_caption *fields, const char *pattern)
{
	/* Only the text of LTTng's event needs a result's template. */
	const char *strings[] = { kind == EXTENSION_CAPTION || lttng_wants_calls() ? pattern : "",
				  NULL };

	transaction_write(tx, &(struct record_draft){ RECORD_EXTENSION, fields,
						      sizeof *fields + fields->value_bytes +
							      fields->result_bytes,
						      strings, kind });
}

static void write_result(struct transaction *tx, const struct ctrace_function *event,
			 const uint64_t *words, struct trace_caption *fields)
{
	const struct cached_site *site = shadow_top(tx)->site;

	/* The call is not open if the recording began inside it. */
	if (!site || !site_is_mapped(site) || site->function->name_hash != event->name_hash ||
	    site->function->line != event->line)
		return;

	struct surroundings surroundings = recorder_surroundings(tx->recorder, site, words);

	fields->value_bytes = 0;
	fields->result_bytes = caption_capture(event, words, &surroundings, fields->values);
	events_write_caption(tx, EXTENSION_RESULT, fields, text_at(&event->caption));
}

static void write_event(struct transaction *tx, const struct ctrace_function *event,
			const uint64_t *words, struct trace_event *fields)
{
	const struct cached_site *site = shadow_top(tx)->site ?: &(const struct cached_site){ 0 };
	struct surroundings surroundings = recorder_surroundings(tx->recorder, site, words);
	const char *strings[] = { text_at(&event->name), text_at(&event->file),
				  text_at(&event->caption), NULL };

	fields->line = event->line;
	fields->value_bytes = caption_capture(event, words, &surroundings, fields->values);
	transaction_write(tx, &(struct record_draft){ RECORD_EXTENSION, fields,
						      sizeof *fields + fields->value_bytes, strings,
						      kind_of(event) });
}

_Static_assert(sizeof(struct trace_caption) <= sizeof(struct trace_event), "one room serves both");

static void write_in(struct transaction *tx, const struct ctrace_function *event,
		     const uint64_t *words, void *room)
{
	if (event->flags & CTRACE_FUNCTION_RESULT)
		write_result(tx, event, words, room);
	else
		write_event(tx, event, words, room);
}

static __attribute__((noinline)) void
write_long(struct transaction *tx, const struct ctrace_function *event, const uint64_t *words)
{
	uint8_t room[sizeof(struct trace_event) + MAX_CAPTION_BYTES];

	write_in(tx, event, words, room);
}

void events_write(struct transaction *tx, const struct ctrace_function *event,
		  const uint64_t *words)
{
	uint8_t room[sizeof(struct trace_event) + PLANNED_VALUE_BYTES];

	if (tx->refused || shadow_top(tx)->flags & CALL_HIDDEN)
		return;
	if (event->caption_bytes <= PLANNED_VALUE_BYTES)
		write_in(tx, event, words, room);
	else if (event->caption_bytes <= MAX_CAPTION_BYTES && transaction_needs_mask(tx))
		write_long(tx, event, words);
}
