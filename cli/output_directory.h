/* Clears the way for a new trace, keeping the last one as DIR.old, and can undo that. */
#ifndef CTRACE_OUTPUT_DIRECTORY_H
#define CTRACE_OUTPUT_DIRECTORY_H

#include <stdbool.h>

#include "converters/core/error.h"

struct output_directory {
	char *path;            /* absolute */
	char *old;             /* where the earlier trace went, or NULL */
	char *oldest;          /* where the one before that waits to be removed, or NULL */
	unsigned folders_made; /* the last so many of `path` */
	bool is_ours;          /* it was empty, so all in it is this recording */
};

/* Leaves an empty directory. One that holds anything but a trace is refused, untouched. */
int output_directory_prepare(struct output_directory *directory, const char *path,
			     struct error *error);

/* Once the program runs. */
void output_directory_keep(struct output_directory *directory);

/* If it could not be started: puts everything back. */
void output_directory_undo(struct output_directory *directory);

void output_directory_clear(struct output_directory *directory);

#endif
