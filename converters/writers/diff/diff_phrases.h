/* The words and figures that the table and the flame graph of `diff` share. */
#ifndef CTRACE_DIFF_PHRASES_H
#define CTRACE_DIFF_PHRASES_H

#include "converters/analysis/runs/comparison.h"

struct phrase {
	char text[256];
};

/* "+15.0%", or else "new", "gone" or "was 0". */
struct units diff_relative(const struct change *change);

/* "1.20 ms", with "~" before estimated calls. */
struct units diff_side(enum measure measure, const struct change *change, enum side side);

/* "+9.1% to +21.0%". It is empty if the change is exact, or if its noise is unknown. */
struct phrase diff_interval(enum measure measure, const struct change *change);

/* "from 1.00 s to 1.15 s (+15.0%, interval +9.1% to +21.0%)" */
struct phrase diff_went(enum measure measure, const struct change *change);

/* The sentence that says whether the whole run changed. */
struct phrase diff_headline(const struct comparison *comparison);

/* The sentence that says how the runs were compared. It is empty for one run a side. */
struct phrase diff_method(const struct comparison *comparison);

#endif
