/* The options of a recording, as `ctrace record` hands them to the runtime. */
#ifndef CTRACE_SETTINGS_H
#define CTRACE_SETTINGS_H

#include <stdint.h>

#include "converters/core/error.h"

#define OUTPUT_VARIABLE "CTRACE_OUTPUT"
#define OPTIONS_VARIABLE "CTRACE_OPTIONS"

struct settings {
	uint64_t max_size;
};

#define SETTINGS_DEFAULT ((struct settings){ .max_size = 4ULL << 30 })

/* Reads options as a shell would split them, into settings that are already initialised. */
int settings_parse(struct settings *settings, const char *text, struct error *error);

#endif
