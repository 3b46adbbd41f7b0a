/* The libraries and helper programs that lie beside the runtime. */
#ifndef CTRACE_INSTALLED_H
#define CTRACE_INSTALLED_H

#include <limits.h>

#include "common/base/error.h"

/* Makes the file's path. Returns -1 if it is missing, or another user could have replaced it. */
int installed_file(char path[PATH_MAX], const char *folder, const char *name, struct error *error);

#endif
