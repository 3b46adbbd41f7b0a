/*
 * The observer's role that moves records from the buffers to the recording's files, which are in
 * its working directory. It works in rounds. One more thread of it asks for samples.
 */
#ifndef CTRACE_WRITER_H
#define CTRACE_WRITER_H

#include "common/base/error.h"

struct writer;

/* Takes the arguments that observer_join_writer() gives. Returns NULL on failure. */
struct writer *writer_open(const char *folder, const char *numbers, const char *options,
			   struct error *error);

/* Returns once no process has the buffers, or an attached recording has ended. */
void writer_run(struct writer *writer);

#endif
