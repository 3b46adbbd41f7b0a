/* A trace directory that programs are recording into, and that is emptied as it fills. */
#ifndef CTRACE_SPOOL_H
#define CTRACE_SPOOL_H

#include "helpers/forwarder/sender.h"

struct spool;

struct spool *spool_new(const char *path);

/* One round: each stream sends its share, and each recording its new notes. */
void spool_send(struct spool *spool, struct sender *sender);

#endif
