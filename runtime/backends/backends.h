/* The implementations of struct output. runtime/control/start.c chooses among them. */
#ifndef CTRACE_BACKENDS_H
#define CTRACE_BACKENDS_H

#include "runtime/calls/backend.h"

/* A stream file of the recording. */
extern const struct output file_output;

/* --summary: sums by call path. Its stream file holds only the definitions. */
extern const struct output summary_output;

/* An event for each record, while an LTTng session wants them. */
extern const struct output lttng_output;

/* The C API's collection: in the main stream where nothing else records, else in the second. */
extern const struct output collection_outputs[STREAM_SLOTS];

#endif
