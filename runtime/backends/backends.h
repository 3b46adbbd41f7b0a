/* The implementations of struct backend. runtime/control/start.c chooses among them. */
#ifndef CTRACE_BACKENDS_H
#define CTRACE_BACKENDS_H

#include "runtime/calls/backend.h"

/* A stream file of the recording. */
extern const struct backend file_backend;

/* An event for each record, while an LTTng session wants them. */
extern const struct backend lttng_backend, lttng_beside_files_backend;

/* The C API's collection: in the main stream where nothing else records, else in the second. */
extern const struct backend collection_backends[STREAM_SECOND + 1];

#endif
