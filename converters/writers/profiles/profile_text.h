/* What the profiles for other tools say alike: places in the source, and notes on the figures. */
#ifndef CTRACE_PROFILE_TEXT_H
#define CTRACE_PROFILE_TEXT_H

#include <glib.h>

#include "converters/model/run.h"

struct source_line {
	const char *path; /* whole, so that a viewer finds the file from any folder */
	uint32_t line;
};

/* Where the function is defined. All its self cost is put there. */
struct source_line line_of_function(const struct function *function);

/* Where `caller` made the call, or its own line if that is unknown. `site` may be NULL. */
struct source_line line_of_call(const struct function *caller, const struct site *site);

/* The first process's program, or its command line if the run may show that. */
const char *profile_program(const struct run *run);

/* After reading: what a reader must know of the figures, as lines to g_strfreev(). */
char **profile_notes(const struct run *run);

#endif
