/*
 * Decodes an ended collection's streams, and hands the calls to a consumer, one thread after
 * another. Calls that were under way at the start are left out: {main} stands for them.
 */
#ifndef CTRACE_PLAYBACK_H
#define CTRACE_PLAYBACK_H

#include "runtime/api/inspections.h"
#include "runtime/api/state.h"

/* Calls are numbered from 1 as the consumer gets them; 0 is {main}. */
struct playback {
	struct run *run;
	uint64_t *probe_ns;  /* by call: the time that was taken out for its own probes */
	uint32_t call_count; /* with {main} */
	struct inspections inspections;
};

/* Returns 0 or a negative errno value. Free the playback either way. */
int playback_run(struct playback *playback, const struct api_state *state,
		 struct consumer *consumer);
void playback_free(struct playback *playback);

#endif
