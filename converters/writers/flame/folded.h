/* Folded stacks, "main;parse 1200": the input of flamegraph.pl and its relatives. */
#ifndef CTRACE_FOLDED_H
#define CTRACE_FOLDED_H

#include <stdio.h>

#include "converters/analysis/path_tree.h"

/* A line is as long as its path is deep, so the file grows with the square of the depth. */
enum {
	FOLDED_MAX_DEPTH = 2048
};

/* Writes the first column of a finished tree. */
void folded_write(FILE *out, const struct path_tree *tree, const struct run *run);

#endif
