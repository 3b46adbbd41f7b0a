/* Saves a run's resource usage in its trace, as RECORDING/.usage or ust/.usage, and loads it. */
#ifndef CTRACE_CLI_USAGE_H
#define CTRACE_CLI_USAGE_H

#include "common/format/usage_format.h"
#include "converters/model/run.h"

/* A failure is not reported: `stat` says which figures it lacks. */
void usage_save(const struct usage *usage, const char *folder);

/* Saves in `copy` the usage so far, and the thread names, of the processes of `folder`. */
void usage_snapshot(const char *folder, const char *copy);

/* The sum over the traces, once they have been read. */
struct usage usage_of_run(struct run *run);

#endif
