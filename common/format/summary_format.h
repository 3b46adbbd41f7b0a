/*
 * The layout of a summary: DIR/RECORDING/.summary-N counts the calls of the threads that stream-N
 * names, one after another, by call path. That stream defines the functions.
 *
 * The recorder and the sampler both map the file, and it is valid at every moment. The recorder's
 * mapping holds a shared flock(), so a file without one will change no more.
 */
#ifndef CTRACE_SUMMARY_FORMAT_H
#define CTRACE_SUMMARY_FORMAT_H

#include <stdint.h>

#define SUMMARY_FILE_PREFIX ".summary-"
#define SUMMARY_MAGIC 0x7972616d6d757363ULL /* "csummary" */

enum {
	SUMMARY_MAX_FULL_PATHS = 1 << 17, /* later ones are detached */
	SUMMARY_MAX_PATHS = 1 << 22,
};

/* It takes the place of path 0, which stands for no call. The file grows before path_count does. */
struct summary_header {
	uint64_t magic;
	uint32_t path_count;   /* with path 0 */
	uint32_t running_path; /* for the sampler */
	uint64_t samples;      /* the sampler's: how many fell on a path */
	uint64_t unused;
	uint64_t allocated_bytes; /* outside any call */
	uint64_t freed_bytes;
	uint64_t leaked_bytes;
	uint64_t instructions;
};

enum summary_path_flag {
	/* A root that stands for its function under callers that are not kept. It has no calls. */
	PATH_DETACHED = 1 << 0,
};

/*
 * A path's parent comes before it. One with `folds_to` only counts its calls, and their arc: they
 * run on that other, earlier path of the same function. It is an ancestor that has the same
 * functions above it, so totals stay right, or a detached root. A tail call's reentry may count on
 * an ordinary path that is never run on.
 */
struct summary_path {
	uint32_t parent;
	uint32_t function;
	uint32_t folds_to; /* or 0 */
	uint32_t flags;
	uint64_t calls; /* 0 for calls that were only resumed, as after a fork */
	/* Its own, without its callees'. */
	uint64_t sampled_ns; /* the sampler's: wall-clock, with the probes' cost still in */
	uint64_t allocated_bytes;
	uint64_t freed_bytes;
	uint64_t leaked_bytes; /* allocated here, and not freed so far */
	uint64_t instructions;
};

_Static_assert(sizeof(struct summary_header) == sizeof(struct summary_path), "it is path 0");

#endif
