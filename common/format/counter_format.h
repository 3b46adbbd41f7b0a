/*
 * DIR/RECORDING/.counters-N has the counters of stream-N: a header, then a u64 for each. It holds
 * the calls that a thread made after the stream's last RECORD_COUNT, however the stream ended.
 */
#ifndef CTRACE_COUNTER_FORMAT_H
#define CTRACE_COUNTER_FORMAT_H

#include <stdint.h>

#define COUNTER_FILE_PREFIX ".counters-"
#define COUNTER_FILE_MAGIC 0x737265746e756f63ULL /* "counters" */

enum {
	MAX_COUNTERS = 1 << 16, /* in one thread; counter 0 is never used */
};

struct counter_file_header {
	uint64_t magic;
	uint64_t count; /* the stream has the last values of any further counters */
};

#endif
