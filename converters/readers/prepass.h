/*
 * A pre-pass reads the traces before the main pass does, to learn what the main pass must know in
 * advance. It has a run of its own, and its errors are dropped: the main pass meets them again.
 */
#ifndef CTRACE_PREPASS_H
#define CTRACE_PREPASS_H

#include "converters/model/call.h"

struct prepass {
	struct consumer consumer; /* may set `stop` to end the pre-pass early */
	struct run *run;          /* traces_read() makes it, and frees it after the main pass */
	void (*begin)(struct prepass *self);
	void (*end)(struct prepass *self, struct run *main_run); /* hands its results over */
};

/*
 * Finds the blocks that are freed, and those that each process held when its heap was largest. So
 * the main pass can charge both as soon as a block is allocated. Without it a run lacks
 * FATE_MEASURES.
 */
struct prepass heap_prepass(void);

#endif
