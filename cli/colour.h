#ifndef CTRACE_COLOUR_H
#define CTRACE_COLOUR_H

#include <stdlib.h>
#include <string.h>

#include "converters/io/output.h"

static inline bool wants_colour(const struct output *output)
{
	const char *refusal = getenv("NO_COLOR");
	const char *terminal = getenv("TERM");

	return output_is_terminal(output) && !(refusal && *refusal) &&
	       !(terminal && strcmp(terminal, "dumb") == 0);
}

#endif
