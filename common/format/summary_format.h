/*
 * The layout of a summary. DIR/RECORDING/.summary-N counts calls by call path, for all the threads
 * that stream-N names. That stream also defines the functions.
 *
 * The recorder and the sampler both map the file, which is valid at every moment. The recorder
 * holds a shared flock() on it, so a file that is not locked is final.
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

/*
 * The header takes the place of path 0, which stands for being outside all calls. The file grows
 * before path_count does.
 */
struct summary_header {
	uint64_t magic;
	uint32_t path_count;   /* with path 0 */
	uint32_t running_path; /* for the sampler */
	uint64_t samples;      /* from the sampler: how many fell on any path */
	uint64_t unused;
	uint64_t allocated_bytes; /* outside any call */
	uint64_t freed_bytes;
	uint64_t leaked_bytes;
	uint64_t instructions;
};

enum summary_path_flag {
	/*
	 * A root that collects a function's time when its true path has no room. It counts no
	 * calls.
	 */
	PATH_DETACHED = 1 << 0,
};

/*
 * A path's parent comes before it in the file.
 *
 * A path with `folds_to` only counts its calls and their arc. Their time and their callees go to
 * the path `folds_to`, an earlier one of the same function. That is either a detached root, or an
 * ancestor with the same set of functions above it, so that totals stay right.
 *
 * A tail call's reentry may be counted on an ordinary path that never gets any time.
 */
struct summary_path {
	uint32_t parent;
	uint32_t function;
	uint32_t folds_to; /* or 0 */
	uint32_t flags;
	uint64_t calls; /* 0 for calls that were only resumed, as after a fork */
	/* The rest is the path's own share, without its callees'. */
	uint64_t sampled_ns; /* from the sampler: wall-clock time, with the probes' cost */
	uint64_t allocated_bytes;
	uint64_t freed_bytes;
	uint64_t leaked_bytes; /* allocated here, and not freed so far */
	uint64_t instructions;
};

_Static_assert(sizeof(struct summary_header) == sizeof(struct summary_path), "it is path 0");

#endif
