/* Reads trace directories of any kind. */
#ifndef CTRACE_TRACES_H
#define CTRACE_TRACES_H

#include "common/base/error.h"
#include "converters/analysis/filter.h"
#include "converters/model/call.h"

/*
 * Reads every recording in or below `paths`, which ends with NULL, into a new `run`, and finishes
 * that. `filter` may be NULL. Damage is a warning in the run. Returns 0, or -1 if a path has
 * nothing that can be read or the filter matches nothing.
 */
int traces_read(struct run *run, const char *const *paths, const struct filter *filter,
		struct consumer *consumer, struct error *error);

/* Reads one trace into a new run, whose `skims` is as given. Returns NULL if that fails. */
struct run *traces_try_read(const char *path, bool skims, struct consumer *consumer);

/*
 * The LTTng reader. `folders` ends with NULL, and lists all the folders of `trace` that have a
 * metadata file which is not ctrace's own. Returns 0 or -1.
 */
int lttng_read(struct run *run, struct trace *trace, const char *const *folders,
	       struct consumer *consumer, struct error *error);

#endif
