/*
 * Who held, leaked or allocated the heap's blocks. A program that wraps malloc has one function in
 * the report's table, so this follows the largest amounts up through the callers.
 */
#ifndef CTRACE_HOLDERS_H
#define CTRACE_HOLDERS_H

#include <stdio.h>

#include "converters/analysis/path_tree.h"

static inline bool holders_can_explain(enum measure measure)
{
	return measure == MEASURE_PEAK || measure == MEASURE_LEAKED ||
	       measure == MEASURE_ALLOCATED || measure == MEASURE_ALLOCATIONS;
}

/* The tree must be finished, with such a measure in its first column. */
void holders_write(FILE *out, const struct path_tree *tree, const struct run *run);

#endif
