/* Finding functions and groups by what the user typed. */
#ifndef CTRACE_MATCH_H
#define CTRACE_MATCH_H

#include <glib.h>

#include "common/base/error.h"
#include "converters/model/run.h"

/* Adds the globs of "GLOB,GLOB" to `*globs`, and creates that array if it is NULL. */
void globs_add(GPtrArray **globs, const char *list);

bool function_in_group(const struct function *function, const char *glob);

/* The glob may leave out the folders at the start of the path, or match a folder in it. */
bool function_in_file(const struct function *function, const char *glob);

/* Whether `matches` holds for the function and any of `globs`, which may be NULL. */
bool globs_any(const GPtrArray *globs, bool (*matches)(const struct function *, const char *),
	       const struct function *function);

/* Each returns -1, with a suggestion, unless something in the run matches. */
int match_require_function(const struct run *run, const char *glob, struct error *error);
int match_require_file(const struct run *run, const char *glob, struct error *error);
int match_require_group(const struct run *run, const char *glob, struct error *error);

#endif
