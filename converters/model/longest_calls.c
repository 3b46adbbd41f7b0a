#include "converters/model/longest_calls.h"

#include "common/base/array.h"

void kept_call_clear(const struct kept_call *call)
{
	free(call->caption);
	free(call->values);
	free(call->context);
}

bool kept_call_detach(struct kept_call *call)
{
	bool had_caption = call->caption, had_values = call->values;

	call->caption = had_caption ? strdup(call->caption) : NULL;
	call->values = had_values ? call_values_copy(call->values) : NULL;
	if (had_caption == !!call->caption && had_values == !!call->values)
		return true;
	kept_call_clear(call);
	return false;
}

/*
 * Finds the duration of the longest call to drop by radix selection, from the highest byte down.
 * Sets `room` to the number of calls of exactly that duration that can stay.
 */
static uint64_t find_cutoff(const struct longest_calls *longest, size_t *room)
{
	uint64_t all_bits = 0;
	uint64_t cutoff = 0;

	for (size_t i = 0; i < longest->count; i++)
		all_bits |= longest->calls[i].duration_ns;
	*room = longest->limit;
	for (int shift = 56; shift >= 0; shift -= 8) {
		if (!(all_bits >> shift))
			continue;

		size_t counts[256] = { 0 };
		uint64_t byte = 255;

		for (size_t i = 0; i < longest->count; i++) {
			uint64_t rest = (longest->calls[i].duration_ns ^ cutoff) >> shift;

			if (rest < 256)
				counts[rest]++;
		}
		for (; counts[byte] <= *room; byte--)
			*room -= counts[byte];
		cutoff |= byte << shift;
	}
	return cutoff;
}

void longest_calls_trim(struct longest_calls *longest)
{
	if (longest->count <= longest->limit)
		return;

	size_t room, kept = 0;
	uint64_t cutoff_ns = find_cutoff(longest, &room);

	for (size_t i = 0; i < longest->count; i++) {
		const struct kept_call *call = &longest->calls[i];

		if (call->duration_ns == cutoff_ns && room)
			room--;
		else if (call->duration_ns <= cutoff_ns) {
			kept_call_clear(call);
			continue;
		}
		longest->calls[kept++] = *call;
	}
	longest->count = kept;
	longest->least_ns = cutoff_ns + 1;
}

bool longest_calls_add(struct longest_calls *longest, const struct kept_call *call)
{
	if (!array_make_room(&longest->calls, longest->count, sizeof(*call))) {
		kept_call_clear(call);
		return false;
	}
	longest->calls[longest->count++] = *call;
	/* Trimming in batches takes constant time for each call. */
	if (longest->count / 2 >= longest->limit)
		longest_calls_trim(longest);
	return true;
}

void longest_calls_clear(struct longest_calls *longest)
{
	for (size_t i = 0; i < longest->count; i++)
		kept_call_clear(&longest->calls[i]);
	free(longest->calls);
	*longest = (struct longest_calls){ .limit = longest->limit };
}
