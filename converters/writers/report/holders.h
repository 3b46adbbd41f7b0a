/*
 * Who held the heap at its peak. A program that wraps malloc has one function in the report's
 * table, so this follows the largest amounts up through the callers.
 */
#ifndef CTRACE_HOLDERS_H
#define CTRACE_HOLDERS_H

#include <stdio.h>

#include "converters/analysis/path_tree.h"

/* The tree must be finished, with MEASURE_PEAK in its first column. */
void holders_write(FILE *out, const struct path_tree *tree, const struct run *run);

#endif
