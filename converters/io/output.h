/*
 * Where a result goes. A regular file is written under a temporary name and renamed at the end, so
 * that a failure loses no existing file. A name that ends in .gz is compressed.
 */
#ifndef CTRACE_OUTPUT_H
#define CTRACE_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

#include "common/base/error.h"

struct output;

/* NULL or "-" is standard output. Returns NULL on failure. */
struct output *output_open(const char *path, struct error *error);

FILE *output_stream(const struct output *output);

/* Before any writing, unless it is a terminal: compresses the output, whatever its name. */
void output_compress(struct output *output);

/* Before any writing: on a terminal, sends the output through the pager. */
void output_page(struct output *output);

/* Also through the pager. */
bool output_is_terminal(const struct output *output);

/* Whether it is a terminal that can show colours, and NO_COLOR is not set. */
bool output_wants_colour(const struct output *output);

/* Whether something has been written, other than to a temporary file. */
bool output_is_showing(const struct output *output);

/* The file to remove if the process is interrupted, or NULL. */
const char *output_temporary_path(const struct output *output);

/* Each frees the output. A pipe closed by its reader is not a failure. Returns 0 or -1. */
int output_commit(struct output *output, struct error *error);
void output_discard(struct output *output);

#endif
