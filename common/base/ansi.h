/* Text for a terminal, in colour or not. */
#ifndef CTRACE_ANSI_H
#define CTRACE_ANSI_H

#include "common/base/text.h"

#define COLOUR_PLAIN "\x1b[0m"
#define COLOUR_BOLD "\x1b[1m"
#define COLOUR_FAINT "\x1b[2m"
#define COLOUR_RED "\x1b[31m"
#define COLOUR_GREEN "\x1b[32m"
#define COLOUR_YELLOW "\x1b[33m"
#define COLOUR_BLUE "\x1b[94m"
#define COLOUR_MAGENTA "\x1b[1;35m"
#define COLOUR_CYAN "\x1b[36m"

struct ansi {
	FILE *out;
	bool colour;
};

static inline void ansi_colour(const struct ansi *ansi, const char *colour)
{
	if (ansi->colour)
		fputs(colour, ansi->out);
}

/* Writes a user's `text`, escaped, between `before` and `after`, and then resets the colour. */
static inline void ansi_text(const struct ansi *ansi, const char *colour, const char *before,
			     const char *text, const char *after)
{
	ansi_colour(ansi, colour);
	fputs(before, ansi->out);
	text_write(ansi->out, text, TEXT_TERMINAL);
	fputs(after, ansi->out);
	ansi_colour(ansi, COLOUR_PLAIN);
}

#endif
