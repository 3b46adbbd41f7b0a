/*
 * A consumer that adds calls and plays up by call path, and aborts if a play breaks a promise of
 * call.h. Paths are written as "main/parse".
 */
#ifndef CTRACE_PATH_SUMS_H
#define CTRACE_PATH_SUMS_H

#include <glib.h>

#include "converters/model/call.h"

struct path_sum {
	int64_t of[MEASURE_COUNT]; /* call_self() */
	uint64_t samples;
};

struct path_sums {
	struct consumer consumer;
	GTree *sums; /* struct path_sum, by path */
	GString *path;
	uint64_t played_calls;
	/* With cuts: only plays count, and only those from the first cut to before the second. */
	bool between_cuts;
};

struct path_sums path_sums_new(void);
void path_sums_clear(struct path_sums *sums);

/* All zero for an unknown path. */
struct path_sum path_sums_at(const struct path_sums *sums, const char *path);

/*
 * Compares with "main 1 30, main/parse 5 20": the calls and the self time of each path, in
 * alphabetical order. If they differ, prints both and returns false.
 */
bool path_sums_are(const struct path_sums *sums, const char *expected);

#endif
