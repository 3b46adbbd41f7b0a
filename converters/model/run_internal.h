/* What the files that implement run.h share. */
#ifndef CTRACE_RUN_INTERNAL_H
#define CTRACE_RUN_INTERNAL_H

#include <stdbool.h>
#include <stdint.h>

#include "converters/tables/copy_set.h"

struct function;
struct run;

enum {
	WARNING_BYTES = 1024
};

/* Equal strings are stored once, so the other keys can have their addresses. */
struct run_lookup {
	struct copy_set strings;
	struct copy_set functions;
	struct copy_set sites;
	struct copy_set processes;
	struct copy_set threads;
	struct copy_set families;
	struct copy_set files;
	uint32_t functions_told_apart;
};

static inline const char *or_empty(const char *text)
{
	return text ? text : "";
}

void function_add_sums(struct function *sum, const struct function *more);

/* The functions below that return bool return false when out of memory. */

/* Replaces a reader's `file` and `path` with the run's copies of the name to show and the path. */
bool run_keep_file(struct run *run, const char **file, const char **path);

/* Where two source files of the latest trace have the same name, adds folders to both. */
void run_name_files(struct run *run);

/* Notes that the trace being read has this function. */
bool run_join_family(struct run *run, const struct function *function);

/* The same for all of that trace's functions, once their files have their final names. */
void run_join_shown_families(struct run *run);

/* Sets each function's `merged`. */
void run_merge_families(struct run *run);

#endif
