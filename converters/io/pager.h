/* Shows output through the user's pager, as git does. One pager runs at a time. */
#ifndef CTRACE_PAGER_H
#define CTRACE_PAGER_H

#include <stdbool.h>

/* $CTRACE_PAGER, else $PAGER, else less if it is installed. NULL if there is to be none. */
const char *pager_command(void);

/* Runs the shell command. Returns the descriptor to write to, or -1 with errno. */
int pager_start(const char *command);

/* Call it once that descriptor is closed. Returns false if the command failed. */
bool pager_wait(void);

#endif
