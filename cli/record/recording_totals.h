/* Counts the calls and bytes in a recording's files. */
#ifndef CTRACE_RECORDING_TOTALS_H
#define CTRACE_RECORDING_TOTALS_H

#include <stdbool.h>
#include <stdint.h>

struct recording_totals {
	uint64_t calls; /* in streams, only the timed ones */
	uint64_t bytes;
	uint32_t streams;
	bool has_counted;   /* under --last, streams may have no other calls */
	bool still_written; /* by a child that outlives the program */
};

struct recording_totals recording_count(const char *folder);

#endif
