/* What the user asks of a filter, and what that means for each function. */
#ifndef CTRACE_FILTER_OPTIONS_H
#define CTRACE_FILTER_OPTIONS_H

#include <glib.h>

#include "converters/analysis/filter/chosen_calls.h"
#include "converters/analysis/match.h"

/* All zero keeps everything. Any list may be NULL. */
struct filter {
	GPtrArray *inside; /* globs, like the next five */
	GPtrArray *not_inside;
	GPtrArray *groups;
	GPtrArray *hidden;
	GPtrArray *hidden_files;
	GPtrArray *captions;
	GArray *flows; /* uint64_t */
	GArray *pids;  /* uint32_t */
	GArray *tids;
	struct chosen_calls *chosen; /* needed with captions or flows, and read first */
	uint64_t min_duration_ns;
	uint64_t range_begin_ns;
	uint64_t range_end_ns;
	uint64_t depth; /* levels to keep; 0 for all */
	bool has_range;
	bool hide_static;
	bool hide_system;
	bool hide_library;
};

void filter_clear(struct filter *filter);

bool filter_keeps_all(const struct filter *filter);

/* Whether it picks out certain threads, functions or calls. */
bool filter_selects(const struct filter *filter);

bool filter_keeps_thread(const struct filter *filter, const struct thread *thread);

struct filter_rule filter_rule_of(const struct filter *filter);

/* Returns enum filter_verdict bits. */
unsigned filter_judge(const struct filter *filter, const struct function *function);

/* After reading: returns -1 if a glob or an id matched nothing, or if no call was kept. */
int filter_require_matches(const struct filter *filter, const struct run *run, bool kept_any,
			   struct error *error);

#endif
