/*
 * Filters the calls between the tracker and a consumer, which sees the kept calls as a valid tree.
 * The time and amounts of a call that is left out go to its nearest caller that is kept.
 */
#ifndef CTRACE_FILTER_H
#define CTRACE_FILTER_H

#include "converters/analysis/filter/filter_options.h"

/* A consumer that passes on to `next` what the filter keeps. */
struct consumer *filter_open(const struct filter *filter, struct consumer *next);

/*
 * After reading: sets run.outside_range_ns, and marks the functions whose counts are estimates.
 * Returns -1 if any glob or id matched nothing.
 */
int filter_finish(const struct consumer *filtering, struct run *run, struct error *error);

void filter_close(struct consumer *filtering);

#endif
