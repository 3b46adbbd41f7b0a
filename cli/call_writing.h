/* Reads the traces into one of the writers that list single calls. */
#ifndef CTRACE_CALL_WRITING_H
#define CTRACE_CALL_WRITING_H

#include "cli/reading.h"
#include "converters/writers/calls/call_writer.h"

/* Frees the writer, which may be NULL for lack of memory. Returns what reading_end() takes. */
int write_calls(struct reading *reading, struct call_writer *writer);

#endif
