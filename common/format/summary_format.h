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
	SUM_PEAK,   /* what SUM_LEAKED was when the heap was largest so far */
	SUM_ALLOCATIONS,
	SUM_INSTRUCTIONS,
	SUM_RUNNING_NS,
	SUM_BLOCKED_NS,
	SUM_PREEMPTED_NS,
	SUM_SWITCHES,
	SUM_COUNT,
};

/*
 * An excerpt has some calls of one thread, which --keep-slow or --min-duration has kept. This
 * header comes first, then the calls as converters/summary/call_log.c writes them, then a struct
 * excerpt_end. Excerpts may overlap, and may repeat.
 */
struct excerpt {
	uint32_t bytes; /* with both ends */
	uint32_t pid;
	uint64_t image;
	uint32_t stream;
	uint32_t tid;
	uint64_t from_ns; /* none of its calls ends earlier */
	uint64_t slow_ns; /* the duration of the slow call that it is kept for, or 0 */
	uint32_t kind;
	uint32_t calls; /* those that it is kept for: 0 for EXCERPT_MEANWHILE */
} __attribute__((packed, may_alias));

enum excerpt_kind {
	EXCERPT_SLOW,      /* a slow call, with its callers and callees */
	EXCERPT_MEANWHILE, /* another thread during that call; these follow it */
	EXCERPT_ORDINARY,  /* a call to compare with; only in the summary */
	EXCERPT_LONG,      /* the next calls of at least --min-duration */
};

struct excerpt_end {
	uint64_t checksum; /* of the header and the calls */
	uint32_t bytes;
} __attribute__((packed, may_alias));

/*
 * DIR/RECORDING/.kept-RANK has this header, then the excerpts of all processes' slow calls of about
 * one duration. So the least slow can be dropped by cutting the file of the lowest rank short.
 * New excerpts are saved in the summary first, and move here later.
 */
#define KEPT_FILE_PREFIX ".kept-"
#define KEPT_MAGIC 0x7470656b63617274ULL /* "trackept" */

struct kept_file {
	uint64_t magic;
	uint64_t bytes; /* of the whole excerpts that follow */
	uint64_t dropped_calls;
	uint64_t longest_dropped_ns; /* 0 for EXCERPT_LONG */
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
