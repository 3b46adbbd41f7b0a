/* Reads LTTng's traces with libbabeltrace2. */
#ifndef CTRACE_LTTNG_READER_H
#define CTRACE_LTTNG_READER_H

#include "common/base/error.h"
#include "converters/model/call.h"

enum {
	LTTNG_NO_CALLS = -2 /* the folders are damaged, or hold no events of ctrace */
};

/*
 * `folders` ends with NULL, and lists the trace's folders whose metadata file is not ctrace's own.
 * Returns 0; or sets the error and returns LTTNG_NO_CALLS, or -1 if Babeltrace cannot be used.
 */
int lttng_read(struct run *run, struct trace *trace, const char *const *folders,
	       struct consumer *consumer, struct error *error);

#endif
