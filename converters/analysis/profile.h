/* Sums calls into rows: by function, with the arcs between them, or by something else. */
#ifndef CTRACE_PROFILE_H
#define CTRACE_PROFILE_H

#include <glib.h>

#include "converters/analysis/idle_time.h"
#include "converters/analysis/recursion.h"
#include "converters/model/histogram.h"

enum profile_by {
	BY_FUNCTION,
	BY_GROUP,
	BY_CAPTION,
	BY_FILE,
	BY_LINE, /* a function, and the line that called it */
	BY_THREAD,
};

/* As users type them, then NULL. */
extern const char *const profile_by_names[];

struct row {
	uint64_t calls;
	uint64_t self_ns;
	uint64_t total_ns; /* nested recursion counts once */
	/* Of calls that were not resumed or suspended. In the end it is empty if any is lacking. */
	struct histogram durations;
	uint32_t open;                  /* how often it is on the stack: see recursion.h */
	int64_t amounts[MEASURE_COUNT]; /* of the charged measures, without callees */
	uint32_t index;                 /* in profile.rows */
	uint64_t untimed_calls;
	bool has_untimed;     /* it has such calls, or pieces of them, or may have */
	bool lacks_durations; /* of some timed calls, which a summary has added up */
	bool calls_estimated;
	GHashTable *waits; /* see idle_time.h */
	char *name;
	char *short_name; /* these two are as in struct function, and set by profile_finish() */
	const char *label;
	const struct function *function; /* BY_FUNCTION */
	const struct function *in_file;  /* BY_FILE: one of its functions */
	const struct site *site;         /* BY_LINE */
	const struct thread *thread;     /* BY_THREAD */
};

struct arc {
	const struct function *calling; /* this and the next are used only while reading */
	const struct function *called;
	struct row *caller; /* NULL for calls that are roots */
	struct row *callee;
	uint64_t calls;
	uint64_t self_ns;  /* the callee's, in these calls */
	uint64_t total_ns; /* nested recursion counts once */
	GHashTable *waits;
	uint32_t open;
};

struct profile {
	struct consumer consumer; /* leaves thread.data and call.data alone */
	struct recursion recursion;
	enum profile_by by;
	bool skips_durations; /* may be set before reading, to save time */
	/* Final after profile_finish(). By function, those that were never called have rows too. */
	GPtrArray *rows;
	GPtrArray *arcs;
	uint64_t total_ns; /* of all calls; percentages refer to it */
	GHashTable *waits; /* of all calls */
	/* Set by each kind: finish() completes its rows, clear() frees its members. */
	void (*finish)(struct profile *profile, struct run *run);
	void (*clear)(struct profile *profile);
};

struct profile *profile_new(enum profile_by by);

/* Call it once, after reading. The rows then point into the run. */
void profile_finish(struct profile *profile, struct run *run);
void profile_free(struct profile *profile);

/* Puts the rows in this order, and numbers them. `compare` is given two `struct row **`. */
void profile_sort(struct profile *profile, GCompareDataFunc compare, void *data);

/* The rest is for the two kinds of profile, function_profile.c and breakdown.c. */

struct profile *function_profile_new(void);
struct profile *breakdown_new(enum profile_by by);

void arc_free(void *arc);

/* Takes ownership of `name`. */
struct row *profile_add_row(struct profile *profile, char *name);

/* Adds `from` to `into`. profile_finish() then drops `from`. */
void row_merge(struct row *into, struct row *from);

static inline enum doubt row_doubt(const struct row *row)
{
	return row->function ? function_doubt(row->function) : DOUBT_NONE;
}

static inline uint64_t row_timed_calls(const struct row *row)
{
	return row->calls - row->untimed_calls;
}

static inline bool arc_is_estimated(const struct arc *arc)
{
	return arc->callee->function->callers_estimated;
}

/* For a call with CALL_MEASURED. */
void row_add_measured(const struct profile *profile, struct row *row, const struct call *call,
		      bool with_duration);
void row_add_summed_durations(struct row *row, const struct call *call);

/* Adds the call's duration and amounts to the row, but not its count, self time or total time. */
static inline void row_add_details(const struct profile *profile, struct row *row,
				   const struct call *call)
{
	uint32_t flags = call->flags;
	bool with_duration = !(flags & (CALL_RESUMED | CALL_REENTRY | CALL_SUSPENDED | CALL_SUMMED |
					CALL_COUNTED)) &&
			     !profile->skips_durations;

	if (G_UNLIKELY(flags & CALL_MEASURED))
		row_add_measured(profile, row, call, with_duration);
	else if (with_duration)
		histogram_add(&row->durations, call->total_ns);
	if (G_UNLIKELY(flags & (CALL_ESTIMATED | CALL_COUNTED))) {
		row->untimed_calls += call_self(call, MEASURE_CALLS);
		row->has_untimed |= flags & CALL_COUNTED || call->count;
	} else if (G_UNLIKELY(flags & CALL_SUMMED)) {
		row_add_summed_durations(row, call);
	}
}

#endif
