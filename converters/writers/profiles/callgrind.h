/* Writes a profile in Callgrind's text format: each function's self cost, and its calls. */
#ifndef CTRACE_CALLGRIND_H
#define CTRACE_CALLGRIND_H

#include <stdio.h>

#include "converters/analysis/site_graph.h"

/* The graph must be finished. */
void callgrind_write(FILE *out, const struct site_graph *graph, const struct run *run);

#endif
