/* The thread that asks for samples. The recorded threads take them, at their next probe. */
#ifndef CTRACE_SAMPLER_H
#define CTRACE_SAMPLER_H

#include "runtime/session/buffers.h"

/* The thread is started for the first channel. Returns false if that fails. */
bool sampler_add(const struct buffers *buffers, int segment, const struct buffers_channel *channel);

/* Afterwards the sampler leaves the channel's blocks alone. */
void sampler_remove(const struct buffers_channel *channel);

/* Call it when the buffers' state has changed. */
void sampler_wake(void);

#endif
