/*
 * Copies a file trace that may still be being written. The copy is valid, and all its packets are
 * closed.
 */
#ifndef CTRACE_CTF_SNAPSHOT_H
#define CTRACE_CTF_SNAPSHOT_H

#include "common/base/error.h"
#include "converters/model/run.h"

struct snapshot {
	const char *source;
	const char *target; /* must not exist, or be an empty directory */
	struct run *run;    /* for warnings of damage */
	/* Adds to the copy of each recording's folder; may be NULL. */
	void (*supplement)(const char *folder, const char *copy);
	bool (*is_cancelled)(void); /* asked before each packet */
	uint64_t bytes;             /* set to the size of the copy */
};

/* Returns 0, or -1 after removing whatever it wrote. */
int snapshot_take(struct snapshot *snapshot, struct error *error);

#endif
