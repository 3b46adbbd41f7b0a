/* Writes arguments as a shell would read them back, and reads them. */
#ifndef CTRACE_COMMAND_LINE_H
#define CTRACE_COMMAND_LINE_H

#include <stddef.h>

#include "common/base/error.h"

enum {
	COMMAND_LINE_WORD_BYTES = 2048
};

/* `room` must be at least 8 bytes. Text that does not fit is replaced by "...". */
void command_line_quote(char *text, size_t room, int argc, char *const *argv);

/* Takes a word of up to COMMAND_LINE_WORD_BYTES. Returns 1 for a word, 0 at the end, or -1. */
int command_line_next_word(const char **text, char *word, struct error *error);

#endif
