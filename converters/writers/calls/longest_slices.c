#include "converters/writers/calls/longest_slices.h"

#include <stdlib.h>
#include <string.h>

static void clear_slice(const struct slice *slice)
{
	free(slice->caption);
	free(slice->figures);
}

/*
 * Finds the duration of the longest slice to drop, a byte at a time from the top. `room` becomes
 * the number of slices of just that duration which can stay.
 */
static uint64_t find_bar(const struct longest_slices *longest, size_t *room)
{
	uint64_t all_bits = 0;
	uint64_t bar = 0;

	for (size_t i = 0; i < longest->count; i++)
		all_bits |= longest->slices[i].duration_ns;
	*room = longest->limit;
	for (int shift = 56; shift >= 0; shift -= 8) {
		if (!(all_bits >> shift))
			continue;

		size_t counts[256] = { 0 };
		uint64_t byte = 255;

		for (size_t i = 0; i < longest->count; i++) {
			uint64_t rest = (longest->slices[i].duration_ns ^ bar) >> shift;

			if (rest < 256)
				counts[rest]++;
		}
		for (; counts[byte] <= *room; byte--)
			*room -= counts[byte];
		bar |= byte << shift;
	}
	return bar;
}

void longest_slices_trim(struct longest_slices *longest)
{
	size_t room;
	size_t kept = 0;

	if (longest->count <= longest->limit)
		return;
	longest->bar_ns = find_bar(longest, &room);
	for (size_t i = 0; i < longest->count; i++) {
		const struct slice *slice = &longest->slices[i];

		if (slice->duration_ns == longest->bar_ns && room)
			room--;
		else if (slice->duration_ns <= longest->bar_ns) {
			clear_slice(slice);
			continue;
		}
		longest->slices[kept++] = *slice;
	}
	longest->count = kept;
}

bool longest_slices_add(struct longest_slices *longest, const struct slice *slice)
{
	if (longest->count == longest->capacity) {
		size_t capacity = longest->capacity * 2 + 1024;
		struct slice *slices = reallocarray(longest->slices, capacity, sizeof(*slices));

		if (!slices)
			return false;
		longest->slices = slices;
		longest->capacity = capacity;
	}

	struct slice *copy = &longest->slices[longest->count++];

	*copy = *slice;
	copy->caption = slice->caption ? strdup(slice->caption) : NULL;
	copy->figures = slice->figures ? call_values_copy(slice->figures) : NULL;
	if ((slice->caption && !copy->caption) || (slice->figures && !copy->figures))
		return false;
	/* Trimming in batches costs each slice a constant. */
	if (longest->count / 2 >= longest->limit)
		longest_slices_trim(longest);
	return true;
}

void longest_slices_clear(struct longest_slices *longest)
{
	for (size_t i = 0; i < longest->count; i++)
		clear_slice(&longest->slices[i]);
	free(longest->slices);
	*longest = (struct longest_slices){ .limit = longest->limit };
}
