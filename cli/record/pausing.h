/* What `ctrace pause` and `ctrace resume` share. */
#ifndef CTRACE_PAUSING_H
#define CTRACE_PAUSING_H

#include <stdbool.h>

/* Returns the exit status. */
int pausing_run(bool pauses, int argc, char **argv);

#endif
