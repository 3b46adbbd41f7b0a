/*
 * DIR/RECORDING/.summary-IMAGE-PID has the sums of one process's calls by call path, and says how
 * much of each of its streams they cover. IMAGE is trace_process.begin_ticks. The observer replaces
 * the file whole, and then frees those parts of the streams. Readers add up the rest themselves.
 *
 * Between SUMMARY_MAGIC and a checksum, of 8 bytes each, come numbers in LEB128, and lists of
 * records, each with its size first. converters/summary/summary.c has their order.
 */
#ifndef CTRACE_SUMMARY_FORMAT_H
#define CTRACE_SUMMARY_FORMAT_H

#include <stddef.h>
#include <stdint.h>

#define SUMMARY_FILE_PREFIX ".summary-"
#define SUMMARY_DRAFT_FILE ".summary-draft"
#define SUMMARY_MAGIC 0x7972616d6d757363ULL /* "csummary" */

enum {
	SUMMARY_MAX_FULL_PATHS = 1 << 17, /* later ones are detached */
	SUMMARY_MAX_PATHS = 1 << 22,
};

/* FNV-1a, of all that comes before the checksum. */
static inline uint64_t summary_checksum(const uint8_t *bytes, size_t size)
{
	uint64_t hash = 0xcbf29ce484222325;

	while (size--)
		hash = (hash ^ *bytes++) * 0x100000001b3;
	return hash;
}

enum summary_path_flag {
	/* A root that gets a function's time when its true path has no room. It counts no calls. */
	PATH_DETACHED = 1 << 0,
};

/* What is added up for a path. Each is the path's own share, without its callees'. */
enum summary_sum {
	SUM_TIMED_CALLS,
	SUM_SELF_NS, /* corrected */
	SUM_COST_NS, /* what the correction has taken out */
	SUM_COUNTED_CALLS,
	SUM_SAMPLES,
	SUM_SHARED_NS, /* the part of the self time that samples have moved here; may be negative */
	SUM_ALLOCATED,
	SUM_FREED,
	SUM_LEAKED, /* allocated here, and not freed so far */
	SUM_INSTRUCTIONS,
	SUM_RUNNING_NS,
	SUM_BLOCKED_NS,
	SUM_PREEMPTED_NS,
	SUM_SWITCHES,
	SUM_COUNT,
};

/*
 * In format 1, .summary-N is an array of paths for the threads of stream-N, which defines the
 * functions. The header takes the place of path 0, and has the amounts outside all calls.
 */
struct summary_path_v1 {
	union {
		struct {
			uint32_t parent;
			uint32_t function;
			uint32_t folds_to;
			uint32_t flags;
			uint64_t calls;
			uint64_t sampled_ns; /* with the probes' cost */
		};
		struct {
			uint64_t magic;
			uint32_t path_count; /* with path 0 */
			uint32_t unused;
			uint64_t samples;
		} header;
	};
	uint64_t allocated_bytes;
	uint64_t freed_bytes;
	uint64_t leaked_bytes;
	uint64_t instructions;
};

#endif
