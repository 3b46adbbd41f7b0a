/* Makes the buffers, and tells whether any other process has them. */
#ifndef CTRACE_WRITER_SEGMENT_H
#define CTRACE_WRITER_SEGMENT_H

#include "helpers/writer/output.h"

/* `address` has their size, and gets the rest. Returns 0 or -1. */
int segment_create(struct output *output, struct ctrace_segment *address, struct error *error);

bool segment_has_users(const struct output *output);

/* Frees the memory, which a process that runs no probe would keep. The gate and the header stay. */
void segment_empty(const struct output *output);

#endif
