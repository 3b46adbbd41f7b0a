/* How `slowest` and the page describe a call that was kept with its context. */
#ifndef CTRACE_KEPT_CALL_OUTPUT_H
#define CTRACE_KEPT_CALL_OUTPUT_H

#include "common/base/json.h"
#include "converters/analysis/call_context.h"

/* Writes the call's members into an open object. */
void kept_call_json(struct json *json, const struct kept_call *call);

/* The command that writes a timeline of just this call, as a string to g_free(). */
char *kept_call_export_command(const struct kept_call *call);

#endif
