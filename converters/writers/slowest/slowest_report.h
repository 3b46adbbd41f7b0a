/* The outputs of `slowest`, and the description of a long call, which the page shows too. */
#ifndef CTRACE_SLOWEST_REPORT_H
#define CTRACE_SLOWEST_REPORT_H

#include "common/base/json.h"
#include "converters/analysis/slowest/slowest.h"
#include "converters/analysis/slowest/standouts.h"

/* These two need slowest_finish(), and at least one of the longest calls. */
void slowest_write_text(FILE *out, const struct slowest *slowest, const struct run *run,
			bool colour);
void slowest_write_json(FILE *out, const struct slowest *slowest, const struct run *run);

/* These two need standouts_finish(). `operands` follows the function in the commands to type. */
void standouts_write_text(FILE *out, const struct standouts *standouts, const struct run *run,
			  const char *operands, bool colour);
void standouts_write_json(FILE *out, const struct standouts *standouts, const struct run *run,
			  const char *operands);

/* A path or a name as it is typed into a shell, as a string to g_free(). */
char *command_operand(const char *word);

/* The command for a small timeline of all threads around the call, as a string to g_free(). */
char *kept_call_export_command(const struct kept_call *call);

#endif
