/* Processor cores, and the work that each does in a clock cycle. */
#ifndef CTRACE_TARGET_CORES_H
#define CTRACE_TARGET_CORES_H

#include "common/base/error.h"

#define DEFAULT_K 1.5

struct core {
	const char *name;
	double k; /* DMIPS per MHz; the lowest, where several are published */
};

/* Ends with a NULL name. */
extern const struct core cores[];

/* In any letter case, with or without "cortex-". Returns NULL for an unknown one. */
const struct core *core_find(const char *typed, struct error *error);

#endif
