/* Tidies and counts the streams of a recording whose program has ended. */
#ifndef CTRACE_RECORDING_TOTALS_H
#define CTRACE_RECORDING_TOTALS_H

#include <stdbool.h>

#include "runtime/session/recording.h"

struct recording_totals {
	uint64_t calls;
	uint64_t bytes;
	uint32_t streams;
	bool still_written; /* by a child that lives on */
};

/* Seals and shortens the streams of processes that died without doing so. */
struct recording_totals recording_seal_and_count(const struct recording *recording);

/* While the program runs. */
bool recording_has_calls(const struct recording *recording);

#endif
