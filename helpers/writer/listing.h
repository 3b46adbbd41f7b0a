/* The writer's own entry in the recording's list of writers, and its locks. */
#ifndef CTRACE_WRITER_LISTING_H
#define CTRACE_WRITER_LISTING_H

#include "helpers/writer/output.h"

struct listing {
	int fd;
	int observer_fd; /* or -1, if the recording has no other observer */
	uint32_t index;
	struct writer_entry entry; /* change it, then call listing_save() */
	struct writer_entry saved;
	bool is_only_writer; /* when it began */
};

/* Takes an entry that is free. It is empty until it is saved. Returns 0 or -1. */
int listing_open(struct listing *listing, struct output *output, struct error *error);

/* Returns whether the file is up to date. */
bool listing_save(struct listing *listing);

bool listing_is_asked_to_flush(const struct listing *listing);

/* While this is held, no process joins. */
bool listing_lock_joining(const struct listing *listing);
void listing_unlock_joining(const struct listing *listing);

#endif
