#include "converters/model/call.h"

#include <stdio.h>
#include <stdlib.h>

const char *call_caption(const struct call *call, char buffer[CAPTION_TEXT_BYTES])
{
	if (!(call->flags & CALL_CAPTIONED))
		return NULL;

	const struct call_caption *caption = call->caption;

	if (caption->is_text)
		snprintf(buffer, CAPTION_TEXT_BYTES, "%s", (const char *)caption->bytes);
	else
		caption_format(call->function->caption_template, caption->bytes, caption->size,
			       buffer, CAPTION_TEXT_BYTES);
	return buffer;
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
