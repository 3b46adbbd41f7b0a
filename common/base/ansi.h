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

struct painter {
	FILE *out;
	bool colour;
};

static inline void paint(const struct painter *painter, const char *colour)
{
	if (painter->colour)
		fputs(colour, painter->out);
}

/* Users' text between two of our own, and then the plain colour. */
static inline void paint_text(const struct painter *painter, const char *colour, const char *before,
			      const char *text, const char *after)
{
	paint(painter, colour);
	fputs(before, painter->out);
	text_write(painter->out, text, TEXT_TERMINAL);
	fputs(after, painter->out);
	paint(painter, COLOUR_PLAIN);
}

#endif
