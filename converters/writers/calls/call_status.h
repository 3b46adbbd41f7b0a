/* How outputs describe a call's flags and amounts, and a run's warnings and filters. */
#ifndef CTRACE_CALL_STATUS_H
#define CTRACE_CALL_STATUS_H

#include "common/base/json.h"
#include "converters/model/call.h"

/* Writes each flag that users see: " [inferred end]", or "inferred_end": true. */
void call_status_print(FILE *out, uint32_t call_flags);
void call_status_json(struct json *json, uint32_t call_flags);

/* Gives the keys of call_status_json() one by one, and then NULL. `position` starts at 0. */
const char *call_status_next_key(uint32_t call_flags, unsigned *position);

/* Writes each value but 0: "allocated_bytes": 32, or "  (allocated 32 B)". `values` may be NULL. */
void call_values_json(struct json *json, const struct call_values *values);
void call_values_print(FILE *out, const struct call_values *values);

/* The members "complete" and, if there are any, "filters" and "warnings". */
void call_status_json_run(struct json *json, const struct run *run);

/* Prints the warnings, and whether the trace is incomplete, for a terminal. */
void call_status_print_warnings(FILE *out, const struct run *run);

/* How the times were taken: "measured", "mixed" or "sampled". */
const char *call_status_times(const struct run *run);

/* The members "uncertain" and "few_samples", where they are true. */
void call_status_json_doubt(struct json *json, enum doubt doubt);

/* For an output that lists single calls. */
void call_status_warn_of_counted(struct run *run);

/* call_status_json_run(), and how the numbers were taken: "times", "raw" and "filtered". */
void call_status_json_figures(struct json *json, const struct run *run);

enum {
	STATUS_DEATH_BYTES = 64
};

/* "killed by SIGSEGV", made in `buffer`; NULL unless a signal is known to have ended it. */
const char *call_status_death(const struct process *process, char buffer[STATUS_DEATH_BYTES]);

/* Says that it is a library's function, or a region. */
void call_status_json_kind(struct json *json, const struct function *function);

#endif
