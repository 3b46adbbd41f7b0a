/* Counts durations in bounded space. Percentiles are within 1%; min and max are exact. */
#ifndef CTRACE_HISTOGRAM_H
#define CTRACE_HISTOGRAM_H

#include <stdbool.h>
#include <stdint.h>

/* Each doubling has 64 buckets, so a bucket's middle is within 1/128 of all that it holds. */
enum {
	HISTOGRAM_BITS = 6
};

/* All zero is empty. Most rows have few calls, so the first values are kept as they are. */
struct histogram {
	uint64_t count;
	uint64_t min;
	uint64_t max;
	uint64_t span; /* how many values lie from min to max; 0 without buckets */
	uint32_t first_bucket;
	uint32_t bucket_count; /* 0 while `cells` holds the values themselves */
	uint64_t *cells;
};

/*
 * The bucket is a double's exponent and leading mantissa bits. Counting leading zeros instead is
 * slower on some processors.
 */
static inline uint32_t histogram_bucket(uint64_t value)
{
	enum {
		MANTISSA_BITS = 52,
		EXPONENT_BIAS = 1023,
		EXACT = 2 << HISTOGRAM_BITS
	};
	union {
		double number;
		uint64_t bits;
	} half = { (int64_t)(value / 2) };
	uint32_t bucket = (half.bits >> (MANTISSA_BITS - HISTOGRAM_BITS)) -
			  ((EXPONENT_BIAS + HISTOGRAM_BITS) << HISTOGRAM_BITS) + EXACT;

	/* A mask, since a branch here could not be predicted. */
	return bucket ^ ((bucket ^ value) & -(value < EXACT));
}

/* The least value in the bucket. */
uint64_t histogram_bucket_start(uint32_t bucket);

/* Extends min and max, and adds whole octaves of buckets until they cover that range. */
void histogram_cover(struct histogram *histogram, uint64_t min, uint64_t max);

/* The slow path of histogram_add(), for a value that the buckets do not cover yet. */
void histogram_add_outside(struct histogram *histogram, uint64_t value);

static inline void histogram_add(struct histogram *histogram, uint64_t value)
{
	if (__builtin_expect(value - histogram->min >= histogram->span, 0)) {
		histogram_add_outside(histogram, value);
		return;
	}
	histogram->cells[histogram_bucket(value) - histogram->first_bucket]++;
	histogram->count++;
}

void histogram_merge(struct histogram *into, const struct histogram *from);
void histogram_clear(struct histogram *histogram);

/* `count` values, each within 1% of `value`. */
struct histogram_bin {
	uint64_t value;
	uint64_t count;
};

/* Bins are in order of value. Returns false past the last. */
bool histogram_bin(const struct histogram *histogram, uint32_t index, struct histogram_bin *bin);

/* The smallest value that at least `percent` of all values do not exceed. Needs a count above 0. */
uint64_t histogram_percentile(const struct histogram *histogram, unsigned percent);

#endif
