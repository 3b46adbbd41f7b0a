#include "converters/analysis/runs/design.h"

#include <glib.h>
#include <stdlib.h>

/* Two pairs would leave a single difference to tell the noise. */
enum {
	FEWEST_PAIRS = 3
};

static int compare_starts(const void *left, const void *right, void *starts_ns)
{
	int64_t a = ((const int64_t *)starts_ns)[*(const uint32_t *)left];
	int64_t b = ((const int64_t *)starts_ns)[*(const uint32_t *)right];

	return (a > b) - (a < b);
}

double *design_new_values(const struct design *design)
{
	return g_new0(double, design_run_count(design));
}

void design_find_pairs(struct design *design, const int64_t *starts_ns)
{
	uint32_t count = design_run_count(design);

	if (design->runs[SIDE_OLD] != design->runs[SIDE_NEW] || count < 2 * FEWEST_PAIRS)
		return;

	g_autofree uint32_t *order = g_new(uint32_t, count);
	g_autofree struct pair *pairs = g_new(struct pair, count / 2);

	for (uint32_t i = 0; i < count; i++)
		order[i] = i;
	qsort_r(order, count, sizeof(*order), compare_starts, (void *)starts_ns);
	for (uint32_t i = 0; i + 1 < count; i += 2) {
		uint32_t first = order[i], second = order[i + 1];

		if (design_side(design, first) == design_side(design, second) ||
		    (i && starts_ns[first] == starts_ns[order[i - 1]]))
			return;
		pairs[i / 2] = (struct pair){ { MIN(first, second), MAX(first, second) } };
	}
	design->pairs = g_steal_pointer(&pairs);
}
