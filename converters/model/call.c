#include "converters/model/call.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/events/events.h"

static bool take_apart(const struct call_caption *caption, const struct function *function,
		       struct caption_event *parts)
{
	*parts = (struct caption_event){ function->caption_template,
					 .entry = { caption->bytes, caption->size } };
	return caption->form == CAPTION_OF_VALUES ||
	       (caption->form == CAPTION_OF_EXTENSION &&
		caption_event_read(EXTENSION_CAPTION, caption->bytes, caption->size, parts));
}

static struct call_caption *put_together(const struct caption_event *parts)
{
	struct trace_caption fields = { parts->entry.left, parts->result.left };
	size_t size =
		sizeof fields + parts->entry.left + parts->result.left + strlen(parts->pattern) + 1;
	struct call_caption *caption =
		parts->entry.left <= UINT16_MAX ? calloc(1, sizeof *caption + size + 1) : NULL;

	if (!caption)
		return NULL;
	caption->size = size;
	caption->form = CAPTION_OF_EXTENSION;

	uint8_t *at = mempcpy(caption->bytes, &fields, sizeof fields);

	at = mempcpy(at, parts->entry.at, parts->entry.left);
	at = mempcpy(at, parts->result.at, parts->result.left);
	memcpy(at, parts->pattern, strlen(parts->pattern) + 1);
	return caption;
}

struct call_caption *call_caption_after(const struct call_caption *old,
					const struct function *function,
					const struct extension *extension)
{
	struct caption_event given, parts;

	if (!caption_event_read(extension->kind, extension->bytes, extension->size, &given))
		return NULL;
	if (extension->kind == EXTENSION_CAPTION)
		return put_together(&given);
	if (!old || !take_apart(old, function, &parts))
		return NULL;
	parts.result = given.result;
	return put_together(&parts);
}

static const char *format_caption(const struct call *call, const char *no_result,
				  char buffer[CAPTION_TEXT_BYTES])
{
	if (!(call->flags & CALL_CAPTIONED))
		return NULL;

	const struct call_caption *caption = call->caption;
	struct caption_event parts;

	if (caption->form == CAPTION_OF_TEXT)
		snprintf(buffer, CAPTION_TEXT_BYTES, "%s", (const char *)caption->bytes);
	else if (take_apart(caption, call->function, &parts))
		caption_format_call(parts.pattern, parts.entry, parts.result, no_result, buffer,
				    CAPTION_TEXT_BYTES);
	else
		return NULL;
	return buffer;
}

const char *call_caption(const struct call *call, char buffer[CAPTION_TEXT_BYTES])
{
	return format_caption(call, CAPTION_NO_RESULT, buffer);
}

const char *call_caption_so_far(const struct call *call, char buffer[CAPTION_TEXT_BYTES])
{
	return format_caption(call, "…", buffer);
}

static bool make_amounts(struct call *call)
{
	if (call->flags & CALL_MEASURED)
		return true;
	if (!(call->amounts = malloc(sizeof *call->amounts)))
		return false;
	*call->amounts = (struct call_amounts){ 0 };
	call->flags |= CALL_MEASURED;
	return true;
}

bool call_charge(struct call *call, enum measure measure, int64_t amount)
{
	call = call_charged_with(call, measure);
	if (!make_amounts(call))
		return false;
	call->amounts->own[measure] += amount;
	return true;
}

bool call_pass_amounts_up(struct call *call, bool as_callee)
{
	struct call *parent = call_parent(call);

	if (!(call->flags & CALL_MEASURED))
		return true;

	bool passed = parent && make_amounts(parent);

	for (int i = 0; passed && i < AMOUNT_COUNT; i++)
		(as_callee ? parent->amounts->of_callees : parent->amounts->own)[i] +=
			call->amounts->own[i] + call->amounts->of_callees[i];
	free(call->amounts);
	return passed || !parent;
}

struct call_values call_values_of(const struct call *call)
{
	struct call_values values = { 0 };

	for (int measure = FIRST_CHARGED_MEASURE; measure < MEASURE_COUNT; measure++)
		values.of[measure] = call_total(call, measure);
	return values;
}

struct call_values *call_values_copy(const struct call_values *values)
{
	struct call_values *copy = malloc(sizeof(*copy));

	if (copy)
		*copy = *values;
	return copy;
}
