/* What outputs say about calls that did not simply begin and return, and about missing calls. */
#ifndef CTRACE_CALL_STATUS_H
#define CTRACE_CALL_STATUS_H

#include "common/base/json.h"
#include "converters/model/call.h"

/* For each call_flag that has a mark: " [inferred end]", or "inferred_end": true. */
void marks_print(FILE *out, uint32_t call_flags);
void marks_json(struct json *json, uint32_t call_flags);

/* The run's filter_note between `before` and `after`, if it has one. */
void marks_print_filters(FILE *out, const struct run *run, const char *before, const char *after);

/* The members "complete" and, if there are any, "filters" and "warnings". */
void marks_json_run(struct json *json, const struct run *run);

/* The same for a terminal. */
void marks_print_warnings(FILE *out, const struct run *run);

/* marks_json_run(), and what kind of figures follow: "times", "raw" and "filtered". */
void marks_json_figures(struct json *json, const struct run *run);

enum {
	MARKS_DEATH_BYTES = 64
};

/* "killed by SIGSEGV", made in `buffer`; NULL unless a signal is known to have ended it. */
const char *marks_death(const struct process *process, char buffer[MARKS_DEATH_BYTES]);

#endif
