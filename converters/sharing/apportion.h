/* Divides a whole number by weights, so that the parts add up to it exactly. */
#ifndef CTRACE_APPORTION_H
#define CTRACE_APPORTION_H

#include <stdbool.h>
#include <stdint.h>

/* Begin with the whole number and the sum of the weights. */
struct apportioning {
	uint64_t left;
	double weight_left;
};

/* The part for the next weight. The last part must be told, as sums of doubles are not exact. */
static inline uint64_t apportion(struct apportioning *whole, double weight, bool is_last)
{
	uint64_t part = whole->left;

	if (!is_last && weight < whole->weight_left) {
		double share = (double)whole->left * (weight / whole->weight_left) + 0.5;

		if (share < (double)whole->left)
			part = (uint64_t)share;
	}
	whole->left -= part;
	whole->weight_left -= weight;
	return part;
}

#endif
