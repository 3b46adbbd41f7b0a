/*
 * The directory that `record` writes. An earlier trace moves to DIR.old. The one before that is
 * deleted only once the new run has recorded something, and a live recording is never touched.
 */
#ifndef CTRACE_OUTPUT_DIRECTORY_H
#define CTRACE_OUTPUT_DIRECTORY_H

#include <stdbool.h>

#include "common/base/error.h"

struct output_directory {
	char *path; /* absolute */
	char *old;  /* DIR.old */
	/* DIR.old.pending. Until the run has recorded a call, it holds what was in DIR.old. */
	char *oldest;
	unsigned folders_made;
	bool is_ours;           /* everything in `path` is from this run */
	bool has_moved_last;    /* the previous trace has moved to `old` */
	bool is_pending;        /* `oldest` exists */
	bool has_earlier_trace; /* in DIR or in DIR.old */
};

/*
 * Leaves the directory empty, and locked against other `record`s until this process ends. Refuses
 * one that holds anything but a finished trace.
 */
int output_directory_prepare(struct output_directory *directory, const char *path,
			     struct error *error);

/* Call it once the run has recorded something: it deletes the oldest trace. */
void output_directory_keep(struct output_directory *directory);

/* Deletes what the run wrote, and puts the earlier traces back. */
void output_directory_undo(struct output_directory *directory);

void output_directory_clear(struct output_directory *directory);

#endif
