/* The outputs of `slowest`, and the description of a long call, which the page shows too. */
#ifndef CTRACE_SLOWEST_REPORT_H
#define CTRACE_SLOWEST_REPORT_H

#include "common/base/json.h"
#include "converters/analysis/slowest/slowest.h"

/* These two need slowest_finish(), and at least one of the longest calls. */
void slowest_write_text(FILE *out, const struct slowest *slowest, const struct run *run,
			bool colour);
void slowest_write_json(FILE *out, const struct slowest *slowest, const struct run *run);

/* Writes the call's members into an open object. */
void kept_call_json(struct json *json, const struct kept_call *call);

/* The command that writes a timeline of just this call, as a string to g_free(). */
char *kept_call_export_command(const struct kept_call *call);

#endif
