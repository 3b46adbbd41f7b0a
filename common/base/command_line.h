/* Writes arguments as a shell would read them back. */
#ifndef CTRACE_COMMAND_LINE_H
#define CTRACE_COMMAND_LINE_H

#include <stddef.h>

/* What does not fit in `room`, at least 8 bytes, becomes "...". */
void command_line_quote(char *text, size_t room, int argc, char *const *argv);

#endif
