#include "converters/analysis/runs/spread.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* `high` is at most this many times as far above the median as `low` is below it. */
enum {
	OUTLIER_FENCE = 4
};

static int compare_values(const void *left, const void *right)
{
	return (*(const int64_t *)left > *(const int64_t *)right) -
	       (*(const int64_t *)left < *(const int64_t *)right);
}

struct spread spread_of(int64_t *values, size_t count)
{
	size_t last = count - 1;

	qsort(values, count, sizeof(*values), compare_values);

	int64_t median = values[last / 2] + (values[count / 2] - values[last / 2]) / 2;
	int64_t low = values[last / 5];

	return (struct spread){
		.median = median,
		.low = low,
		.high = MIN(values[last - last / 4], median + OUTLIER_FENCE * (median - low)),
	};
}

bool spread_exceeds(const struct spread *after, const struct spread *before, double percent)
{
	return 100 * (double)(after->low - before->high) > percent * fabs((double)before->high);
}
