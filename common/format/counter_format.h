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
	MAX_COUNTERS = 1 << 16, /* in one file; counter 0 is never used */
	MAX_TIMER_SAMPLES = 6,
	MAX_STACKED_ADDRESSES = 16,
};

/* Where the kernel's timer has found the thread, and the addresses of code nearest on its stack. */
struct timer_sample {
	uint64_t address;
	uint64_t stacked[MAX_STACKED_ADDRESSES];
	uint8_t indexes[MAX_STACKED_ADDRESSES]; /* in words above the stack pointer */
	uint32_t stacked_count;
	uint32_t words_seen; /* nothing is known of the stack from here up */
};

struct counter_header {
	/* MAX_COUNTERS while probes may count. The sampler makes it 0 to ask for a sample. */
	uint64_t limit;
	uint64_t magic;
	uint64_t asked_ticks; /* when the sampler asked; the recorder makes it 0 as it answers */
	uint32_t interval_ns; /* from the sampler: see struct trace_sample */
	uint32_t stream;      /* the one that lacks the latest counts, or TRACE_NO_STREAM */
	uint32_t tid;         /* of the thread that wants timer samples, or 0 */
	/* The sampler sets the rest before it asks. */
	uint32_t timer_period_ns; /* 0 if the thread has no timer */
	uint64_t timer_sample_count;
	uint64_t unused[2];
	struct timer_sample timer_samples[MAX_TIMER_SAMPLES];
};

#endif
