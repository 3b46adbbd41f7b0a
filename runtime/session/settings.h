/* The options of a recording, as `ctrace record` hands them to the runtime. */
#ifndef CTRACE_SETTINGS_H
#define CTRACE_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/base/error.h"

#define OUTPUT_VARIABLE "CTRACE_OUTPUT"
#define OPTIONS_VARIABLE "CTRACE_OPTIONS"
#define LTTNG_VARIABLE "CTRACE_LTTNG"

/* Each pattern ends with a zero byte. */
struct globs {
	size_t bytes;
	char text[2048];
};

struct settings {
	uint64_t max_size;
	uint64_t last_size; /* 0 to keep all */
	uint32_t depth;     /* 0 for any */
	bool summary;
	bool memory;
	bool cpu;
	struct globs inside;
	struct globs not_inside;
};

#define SETTINGS_DEFAULT ((struct settings){ .max_size = 4ULL << 30 })

/* Reads options as a shell would split them, into settings that are already initialised. */
int settings_parse(struct settings *settings, const char *text, struct error *error);

#endif
