/*
 * Reads the parts of a trace on all cores. Each part has a run and a consumer of its own, so that
 * threads share nothing, and they are merged in order, so that the result does not depend on the
 * number of cores or on which thread was faster.
 */
#ifndef CTRACE_SHARDS_H
#define CTRACE_SHARDS_H

#include "converters/model/call.h"

struct part_reading {
	void (*read)(const struct part_reading *part); /* is called on several threads at once */
	const void *context;
	uint32_t number; /* of the part */
	struct run *run;
	struct trace *trace;
	struct consumer *consumer;
};

/* Reads the parts from 0 to before `count` into `whole`, whose consumer must be able to split. */
void parts_read(const struct part_reading *whole, uint32_t count);

#endif
