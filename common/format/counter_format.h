/*
 * DIR/RECORDING/.counters-N holds the counters of one recorder: a header, then a u64 for each.
 * Probes add to them through a mapping, so the file has the calls that a process made after its
 * stream's last RECORD_COUNT, however it died.
 *
 * The sampler maps the header, through which it asks for samples. The recorder's mapping holds a
 * shared flock(), so a file that is not locked is final.
 */
#ifndef CTRACE_COUNTER_FORMAT_H
#define CTRACE_COUNTER_FORMAT_H

#include <stdint.h>

#define COUNTER_FILE_PREFIX ".counters-"
#define COUNTER_FILE_MAGIC 0x737265746e756f63ULL /* "counters" */

enum {
	MAX_COUNTERS = 1 << 16 /* in one file; counter 0 is never used */
};

struct counter_header {
	/* MAX_COUNTERS while probes may count. The sampler makes it 0 to ask for a sample. */
	uint64_t limit;
	uint64_t magic;
	uint64_t asked_ticks; /* when the sampler asked; the recorder makes it 0 as it answers */
	uint32_t interval_ns; /* from the sampler: see struct trace_sample */
	uint32_t stream;      /* the one that lacks the latest counts, or TRACE_NO_STREAM */
	uint64_t unused[4];
};

#endif
