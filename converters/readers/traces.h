/* Reads trace directories of any kind. */
#ifndef CTRACE_TRACES_H
#define CTRACE_TRACES_H

#include "common/base/error.h"
#include "converters/readers/prepass.h"

/*
 * Reads every recording in or below `paths` into a new `run`, and finishes the run. The pre-passes
 * read them first, in order. Both lists end with NULL, and `prepasses` may be NULL.
 *
 * Damage becomes a warning in the run. Returns 0, or -1 if a path has nothing that can be read.
 */
int traces_read(struct run *run, const char *const *paths, struct prepass *const *prepasses,
		struct consumer *consumer, struct error *error);

/* Reads one trace into a new run, with no pre-pass; see run.skims. Returns NULL on failure. */
struct run *traces_try_read(const char *path, bool skims, struct consumer *consumer);

#endif
