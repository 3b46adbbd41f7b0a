/* One HTML file that needs nothing else. */
#ifndef CTRACE_PAGE_H
#define CTRACE_PAGE_H

#include <stdio.h>

#include "converters/analysis/runs/comparison.h"
#include "converters/writers/html/overview.h"
#include "converters/writers/html/tracks.h"

/* All of it is finished, and each reading had a run of its own. Only the overview is required. */
struct page {
	const char *title;
	const struct overview *overview; /* the page has source if this has sites */
	const struct tracks *tracks;
	const struct run *tracks_run;
	const struct comparison *comparison;
	const struct run *comparison_run;
	uint64_t range_begin_ns, range_end_ns; /* of --range, or both 0 */
};

/* May add warnings to the overview's run. */
void page_write(FILE *out, const struct page *page);

#endif
