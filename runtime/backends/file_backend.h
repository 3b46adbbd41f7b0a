/* What the file backend shares with the list of functions. */
#ifndef CTRACE_FILE_BACKEND_H
#define CTRACE_FILE_BACKEND_H

#include "runtime/calls/transaction.h"

/* Writes the records with which every stream file begins. */
void file_backend_begin(struct stream *stream, const struct process_image *image, uint64_t ticks,
			const struct trace_mode *mode);

#endif
