/*
 * The calls that --caption and --flow choose. A call may get its caption or its flow at any time
 * before it ends, but a filter must know at its entry. So a first reading finds those calls, and
 * notes their places in the order of entry.
 */
#ifndef CTRACE_CHOSEN_CALLS_H
#define CTRACE_CHOSEN_CALLS_H

#include <glib.h>

#include "common/base/error.h"
#include "converters/analysis/filter/filter_rule.h"

/* Both lists may be NULL, and must outlive the result. `reader` is the later reading's consumer. */
struct chosen_calls *chosen_calls_new(const GPtrArray *caption_globs, const GArray *flows,
				      const struct consumer *reader);
void chosen_calls_free(struct chosen_calls *chosen);

/* Takes the first reading, which has no filter. */
struct consumer *chosen_calls_consumer(struct chosen_calls *chosen);

/* After it: returns -1 if a glob or a flow matched nothing. */
int chosen_calls_require(const struct chosen_calls *chosen, struct error *error);

/* Follows one thread, from its beginning to its end, in the later reading. It starts as zeros. */
struct chosen_cursor {
	struct serial_set by_caption, by_flow;
	uint64_t entries;
};

/* For each entry without CALL_SUMMED. Returns its enum filter_scope bits. */
unsigned chosen_calls_next(const struct chosen_calls *chosen, struct chosen_cursor *cursor,
			   const struct thread *thread, const struct call *call);

/* After that reading: warns of what may be missing. Returns -1 if the trace has changed. */
int chosen_calls_finish(const struct chosen_calls *chosen, struct run *run, struct error *error);

/* Reads a flow's id, in decimal or as 0x..., as the bits of a 64-bit number. */
bool flow_id_parse(const char *text, uint64_t *id);

#endif
