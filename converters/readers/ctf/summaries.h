/* A recording's summaries, each with the streams that it has not yet taken in. */
#ifndef CTRACE_SUMMARIES_H
#define CTRACE_SUMMARIES_H

#include "converters/model/call.h"
#include "converters/readers/ctf/status.h"

struct summaries;

/*
 * Keeps the observer from changing the files, until summaries_read() or summaries_free(). So list
 * the streams after this. `status` and `run`, which is told of losses, must last as long. The
 * heap's peak is sought until `flushed_ticks`; see folder_flushed_ticks().
 */
struct summaries *summaries_open(const char *folder, const struct status *status,
				 uint64_t flushed_ticks, struct run *run);
void summaries_free(struct summaries *summaries);

/* Returns whether the stream's calls belong in a summary. */
bool summaries_claim(struct summaries *summaries, uint32_t stream);

/* Whether there are any. If so, gives when the first process began. */
bool summaries_begin_ticks(const struct summaries *summaries, uint64_t *ticks);

/* Returns how many streams they cover. */
uint32_t summaries_read(struct summaries *summaries, struct trace *trace,
			struct consumer *consumer);

/*
 * Writes them into another folder, as if all streams ended now, and adds to `bytes`. Returns 0, or
 * an errno value.
 */
int summaries_copy(struct summaries *summaries, const char *target, uint64_t *bytes);

#endif
