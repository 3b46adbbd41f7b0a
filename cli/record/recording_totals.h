/* Counts the calls and bytes in a recording's files. */
#ifndef CTRACE_RECORDING_TOTALS_H
#define CTRACE_RECORDING_TOTALS_H

#include <stdbool.h>

#include "runtime/session/recording.h"

struct recording_totals {
	uint64_t calls;
	uint64_t bytes;
	uint32_t streams;
	bool still_written; /* by a child that outlives the program */
};

/* Once the program has ended. Also seals and truncates the streams of processes that died. */
struct recording_totals recording_seal_and_count(const struct recording *recording);

/* Changes nothing, and so is safe while the program runs. */
bool recording_has_calls(const struct recording *recording);

#endif
