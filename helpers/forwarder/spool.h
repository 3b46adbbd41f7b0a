/*
 * The spool: a trace directory that programs record into, and that the forwarder empties as it
 * fills.
 */
#ifndef CTRACE_SPOOL_H
#define CTRACE_SPOOL_H

#include "helpers/forwarder/sender.h"

struct spool;

struct spool *spool_new(const char *path);

/*
 * Runs one round: each stream sends a limited number of chunks, and each recording its new notes.
 */
void spool_send(struct spool *spool, struct sender *sender);

#endif
