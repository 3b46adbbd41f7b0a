/* What the backends that write a stream file share. */
#ifndef CTRACE_FILE_BACKEND_H
#define CTRACE_FILE_BACKEND_H

#include "runtime/calls/transaction.h"

/* Makes the stream's file, and writes the records with which every such file begins. */
void file_backend_begin(struct stream *stream, const struct process_image *image, uint64_t ticks,
			const struct trace_mode *mode);

/* Begins a file at a thread's first probe, after a fork, and as --last moves on. */
bool file_backend_update(const struct backend *self, struct transaction *tx);

#endif
