/* A process's view of the buffers (buffers_format.h). All of this is safe in a probe. */
#ifndef CTRACE_BUFFERS_H
#define CTRACE_BUFFERS_H

#include "common/format/buffers_format.h"
#include "common/format/writer_list.h"

struct buffers {
	struct buffers_header *header; /* NULL if there are none */
	uint8_t *gate;                 /* their first byte */
	struct buffers_process *processes;
	struct buffers_channel *channels;
	uint32_t *owners; /* of each unit: a process's number, or 0 */
	char *units;
	uint32_t count; /* of each of those four */
	size_t bytes;
	struct ctrace_segment segment; /* if they were joined */
};

/* Returns 0, or a negative errno value. It does not check the token. */
long buffers_map(struct buffers *buffers, int id, size_t bytes);

/* The same, but only for buffers that have this token and a living writer. */
long buffers_join(struct buffers *buffers, const struct ctrace_segment *address);

void buffers_move(struct buffers *buffers, void *base);
void buffers_unmap(struct buffers *buffers);

static inline enum buffers_state control_state(uint32_t control)
{
	return control % BUFFERS_STATES;
}

static inline void *buffers_block(const struct buffers *buffers, uint32_t unit)
{
	return buffers->units + (size_t)unit * BUFFERS_UNIT_BYTES;
}

static inline uint32_t buffers_unit_of(const struct buffers *buffers, const void *block)
{
	return ((const char *)block - buffers->units) / BUFFERS_UNIT_BYTES;
}

static inline bool buffers_hold(const struct buffers *buffers, uint32_t unit, uint32_t units)
{
	return unit && units && unit < buffers->count && units <= buffers->count - unit;
}

/* Takes entry `index` of a table if its first `word` is 0, and raises `count` to cover it. */
bool buffers_claim_entry(uint32_t *word, uint32_t value, uint32_t *count, uint32_t index);

/* Takes the first `units` in a row that are free below `end`. Returns the first of them, or 0. */
uint32_t buffers_claim(const struct buffers *buffers, uint32_t owner, uint32_t units, uint32_t end);
void buffers_free(const struct buffers *buffers, uint32_t unit, uint32_t units);

/* Gives up one hold on a packet's block, which has this size. */
void buffers_let_go(const struct buffers *buffers, struct packet_block *block, uint32_t units);

/* The block that a channel's probes count in, or NULL. */
struct counter_block *buffers_counters_of(const struct buffers *buffers,
					  const struct buffers_channel *channel);

bool buffers_have_writer(const struct buffers *buffers);

/* Has the writer do a round soon. */
void buffers_wake_writer(const struct buffers *buffers);

#define WRITER_TIMEOUT_NS 2000000000 /* the longest that a program waits for an answer */

/* These wait for a round that begins after the call. They return false after `timeout_ns`. */
bool buffers_await_round(const struct buffers *buffers, uint64_t timeout_ns);
bool buffers_await_flush(const struct buffers *buffers, uint64_t timeout_ns);

/* For the writer, or for `record` once the writer is dead. It ends all streams. */
void buffers_set_state(const struct buffers *buffers, enum buffers_state state);

/* Notes why calls are missing, as a set of enum trace_loss. */
void buffers_lose(const struct buffers *buffers, uint32_t losses);

#endif
