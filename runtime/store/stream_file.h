/* Keeps a stream in a file of the recording. Records go straight into a mapping of the file. */
#ifndef CTRACE_STREAM_FILE_H
#define CTRACE_STREAM_FILE_H

#include "runtime/store/stream.h"

/* The first record makes the file. */
extern const struct stream_storage stream_file_storage;

/* Ends the file and gives back its unused room. Returns its size. */
uint64_t stream_file_finish(struct stream *stream);

#endif
