/* Writes arguments as a shell would read them back. */
#ifndef CTRACE_COMMAND_LINE_H
#define CTRACE_COMMAND_LINE_H

#include <stddef.h>

/* `room` must be at least 8 bytes. Text that does not fit is replaced by "...". */
void command_line_quote(char *text, size_t room, int argc, char *const *argv);

#endif
