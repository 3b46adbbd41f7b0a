/* The one line that `record` prints at the end. */
#ifndef CTRACE_CLOSING_LINE_H
#define CTRACE_CLOSING_LINE_H

#include "common/format/supervisor_format.h"
#include "runtime/session/settings.h"

struct record_result {
	const struct settings *settings;
	const char *program; /* NULL if it was attached to */
	const char *path;    /* settings->output, made absolute; NULL if a relay has the trace */
	const char *name;    /* that path as the user knows it */
	int wait_status;
	struct record_outcome outcome;
	bool has_counted;
	bool still_written;    /* by a child that outlives the program */
	bool has_survivors;    /* descendants that run on, with or without probes */
	bool is_discarded;     /* the run has no calls, so the earlier traces stay */
	bool allocator_unseen; /* --memory could not watch some process's allocator */
};

void closing_line_print(const struct record_result *result);

#endif
