/* Folded stacks, "main;parse 1200": the input of flamegraph.pl and its relatives. */
#ifndef CTRACE_FOLDED_H
#define CTRACE_FOLDED_H

#include <stdio.h>

#include "converters/analysis/path_tree.h"

/* Lines grow with their depth, so the file grows with its square. */
enum {
	FOLDED_MAX_DEPTH = 2048
};

/* Writes the first column of a finished tree. */
void folded_write(FILE *out, const struct path_tree *tree, const struct run *run);

#endif
