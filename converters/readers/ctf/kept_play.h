/* Hands one thread's kept calls to a consumer, as CALL_KEPT, from excerpts that may overlap. */
#ifndef CTRACE_KEPT_PLAY_H
#define CTRACE_KEPT_PLAY_H

#include "converters/streams/decoder.h"
#include "converters/summary/call_log.h"

/* What the excerpts of one process refer to. */
struct kept_process {
	struct decoder *decoder; /* has read the summary's definitions */
	uint64_t origin_ns;      /* as in struct kept */
	uint32_t flags;          /* for every call that has ended */
};

struct kept_play;

/* Begins the thread. */
struct kept_play *kept_play_new(const struct kept_process *process, struct run *run,
				struct thread *thread, struct consumer *consumer);

/*
 * Takes over an excerpt's log. They must come in order of `from_ns`. Returns false, and drops the
 * log, if it names an unknown site.
 */
bool kept_play_add(struct kept_play *play, struct call_log log, uint64_t from_ns);

/* Plays the rest, ends the thread, and frees the play. */
void kept_play_finish(struct kept_play *play);

#endif
