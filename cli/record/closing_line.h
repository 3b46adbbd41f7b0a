/* The one line that `record` says at the end. */
#ifndef CTRACE_CLOSING_LINE_H
#define CTRACE_CLOSING_LINE_H

#include "cli/record/lttng_session.h"

struct record_verdict {
	const char *program;
	const char *directory; /* as the user typed it; NULL if a relay has the trace */
	const char *path;      /* the same, absolute */
	int wait_status;
	struct lttng_outcome outcome;
	bool still_written;
	bool has_every_call; /* in plain files, which are quick to look into */
	bool is_filtered;
	bool is_lttng;
	bool has_survivors; /* descendants that run on, with or without probes */
	bool is_discarded;  /* it has no calls, and the earlier traces stay */
	bool allocator_unseen;
};

void verdict_print(const struct record_verdict *verdict);

#endif
