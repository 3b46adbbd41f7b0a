/* A switch file in the spool: its blocks are sent as they come, and their space is freed. */
#ifndef CTRACE_SPOOLED_SWITCHES_H
#define CTRACE_SPOOLED_SWITCHES_H

#include "helpers/forwarder/sender.h"

struct spooled_switches;

/* Returns NULL until the recording has a file of that number, with a header. */
struct spooled_switches *spooled_switches_open(const char *recording, uint32_t number,
					       struct sender *sender);

/*
 * Adds the disk space that it frees to `freed`. Once the observer has ended and all is sent, frees
 * `file` and returns false.
 */
bool spooled_switches_send(struct spooled_switches *file, const struct sender *sender,
			   uint64_t *freed);

#endif
