#include "converters/model/histogram.h"

#include <sys/param.h>

#include "common/base/array.h"

enum {
	OCTAVE = 1 << HISTOGRAM_BITS,
	MAX_KEPT_VALUES = 128
};

/* As GLib's allocators do. Only the command and the observer count durations, never the C API. */
static void *must_have(void *memory)
{
	if (!memory)
		abort();
	return memory;
}

uint64_t histogram_bucket_start(uint32_t bucket)
{
	uint32_t shift = MAX(bucket / OCTAVE, 1) - 1;

	return (uint64_t)(bucket - shift * OCTAVE) << shift;
}

void histogram_cover(struct histogram *histogram, uint64_t min, uint64_t max)
{
	histogram->min = histogram->count ? MIN(histogram->min, min) : min;
	histogram->max = MAX(histogram->max, max);
	histogram->span = histogram->max - histogram->min + 1;

	uint32_t first = histogram_bucket(histogram->min) / OCTAVE * OCTAVE;
	uint32_t count = (histogram_bucket(histogram->max) / OCTAVE + 1) * OCTAVE - first;

	if (count == histogram->bucket_count)
		return;

	uint64_t *cells = must_have(calloc(count, sizeof *cells));

	if (histogram->bucket_count)
		memcpy(cells + (histogram->first_bucket - first), histogram->cells,
		       histogram->bucket_count * sizeof *cells);
	else
		for (uint64_t i = 0; i < histogram->count; i++)
			cells[histogram_bucket(histogram->cells[i]) - first]++;
	free(histogram->cells);
	histogram->cells = cells;
	histogram->first_bucket = first;
	histogram->bucket_count = count;
}

/* The values are kept sorted, so that a percentile is a lookup. */
static void keep_value(struct histogram *histogram, uint64_t value)
{
	uint64_t at = histogram->count;

	must_have(array_make_room(&histogram->cells, histogram->count, sizeof value) ? histogram
										     : NULL);
	for (; at && histogram->cells[at - 1] > value; at--)
		histogram->cells[at] = histogram->cells[at - 1];
	histogram->cells[at] = value;
	histogram->min = histogram->cells[0];
	histogram->max = histogram->cells[histogram->count++];
}

void histogram_add_outside(struct histogram *histogram, uint64_t value)
{
	if (!histogram->bucket_count && histogram->count < MAX_KEPT_VALUES) {
		keep_value(histogram, value);
		return;
	}
	histogram_cover(histogram, value, value);
	histogram->cells[histogram_bucket(value) - histogram->first_bucket]++;
	histogram->count++;
}

void histogram_merge(struct histogram *into, const struct histogram *from)
{
	if (!from->bucket_count) {
		for (uint64_t i = 0; i < from->count; i++)
			histogram_add(into, from->cells[i]);
		return;
	}
	histogram_cover(into, from->min, from->max);
	for (uint32_t i = 0; i < from->bucket_count; i++)
		into->cells[from->first_bucket - into->first_bucket + i] += from->cells[i];
	into->count += from->count;
}

void histogram_clear(struct histogram *histogram)
{
	free(histogram->cells);
	*histogram = (struct histogram){ 0 };
}

bool histogram_bin(const struct histogram *histogram, uint32_t index, struct histogram_bin *bin)
{
	if (index >= (histogram->bucket_count ? histogram->bucket_count : histogram->count))
		return false;

	uint64_t start = histogram_bucket_start(histogram->first_bucket + index);
	uint64_t middle =
		start + (histogram_bucket_start(histogram->first_bucket + index + 1) - start) / 2;

	if (histogram->bucket_count)
		*bin = (struct histogram_bin){ MIN(MAX(middle, histogram->min), histogram->max),
					       histogram->cells[index] };
	else
		*bin = (struct histogram_bin){ histogram->cells[index], 1 };
	return true;
}

uint64_t histogram_percentile(const struct histogram *histogram, unsigned percent)
{
	uint64_t rank = MAX((histogram->count * percent + 99) / 100, 1);
	struct histogram_bin bin = { 0 };

	for (uint32_t i = 0; histogram_bin(histogram, i, &bin) && rank > bin.count; i++)
		rank -= bin.count;
	return bin.value;
}
