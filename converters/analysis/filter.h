/*
 * Filters the calls between the tracker and a consumer, which sees the kept calls as a valid tree.
 * The time and amounts of a call that is left out go to its nearest caller that is kept.
 */
#ifndef CTRACE_FILTER_H
#define CTRACE_FILTER_H

#include <glib.h>

#include "common/base/error.h"
#include "converters/analysis/match.h"
#include "converters/model/call.h"

/* All zero keeps everything. */
struct filter {
	GPtrArray *inside; /* globs; this and the next four may be NULL */
	GPtrArray *not_inside;
	GPtrArray *groups;
	GArray *pids; /* uint32_t */
	GArray *tids;
	uint64_t min_duration_ns;
	uint64_t range_begin_ns;
	uint64_t range_end_ns;
	uint64_t depth; /* levels to keep; 0 for all */
	bool has_range;
	bool hide_static; /* except roots, which have no caller to charge */
	bool hide_library;
};

void filter_clear(struct filter *filter);

bool filter_keeps_all(const struct filter *filter);

/* A consumer that passes on to `next` what the filter keeps. */
struct consumer *filter_open(const struct filter *filter, struct consumer *next);

/*
 * After reading: sets run.outside_range_ns, and marks the functions whose counts are estimates.
 * Returns -1 if any glob or id matched nothing.
 */
int filter_finish(const struct consumer *filtering, struct run *run, struct error *error);

void filter_close(struct consumer *filtering);

#endif
