/* Writes a profile for pprof: a sample for each call path, with a value for each measure. */
#ifndef CTRACE_PPROF_H
#define CTRACE_PPROF_H

#include <stdio.h>

#include "converters/writers/profiles/site_tree.h"

/* The paths must be finished. It leaves the compression to `out`. */
void pprof_write(FILE *out, const struct site_tree *tree, const struct run *run);

#endif
