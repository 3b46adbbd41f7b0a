/* What the provider knows of one recorder: its stream's definitions, open calls and clock. */
#ifndef CTRACE_LTTNG_SENDER_H
#define CTRACE_LTTNG_SENDER_H

#include <sys/param.h>

#include "common/format/caption.h"
#include "runtime/lttng/definitions.h"
#include "runtime/session/lttng_provider.h"

#define UNSENT_CALL UINT32_MAX

struct sent_call {
	uint32_t site; /* or UNSENT_CALL, which has the serial number and nesting of its caller */
	uint32_t nesting; /* depth + 1 */
	uint64_t serial;
	uint64_t frame;
};

struct sender {
	struct event_queue *queue;
	uint32_t pid, tid;
	struct definitions definitions;
	struct vector calls; /* struct sent_call; the first stands for no call */
	uint64_t first_serial;
	uint64_t serial; /* the last given out */

	/* The program's clock, which stands still while events are sent. */
	uint64_t ns_per_tick; /* times 2 to the 32 */
	uint64_t paused_since, spent_ticks, program_ticks;

	/* See dropped_calls.h. */
	uint64_t round, round_end_ticks;
	struct before_skip {
		uint64_t serial, sent_ticks;
		uint32_t sent_bytes;
		uint32_t calls; /* 0 unless a record is being skipped */
	} before_skip;

	unsigned seen_epoch;
	uint64_t restated_serial, restated_ticks;
	uint32_t modes;
	uint32_t unit_cost;   /* as in struct trace_counting */
	uint64_t unsent_work; /* in thousandths of a tick */
	uint64_t events;      /* of the present sending */
	bool has_failed;      /* for lack of memory, until the next stream */

	/* See counts.h. */
	_Atomic int counts_holder;
	_Atomic bool may_count; /* its last counts were not final */
	uint64_t answered_ticks;
	uint64_t counts_sent;
	_Atomic uint64_t counts_due_ns;

	/* For provider.c. */
	_Atomic bool is_sending;
	bool holds_cancellation, was_cut_off;
	int cancel_state;
	struct sender *next;
	uint32_t listed_pid;

	_Alignas(8) uint8_t values[UINT16_MAX];
	char text[CAPTION_TEXT_BYTES];
};

/* Returns NULL when out of memory. */
struct sender *sender_new(struct event_queue *queue);

/* Those of this process, newest first. None is ever freed. */
struct sender *senders_first(void);
void senders_add(struct sender *sender); /* unless it is there */
void senders_forget(void);

uint64_t sender_program_ns(struct sender *sender, uint64_t ticks);

static inline uint64_t sender_ns(const struct sender *sender, uint64_t ticks)
{
	return (unsigned __int128)ticks * sender->ns_per_tick >> 32;
}

static inline struct sent_call *sender_innermost(const struct sender *sender)
{
	return (struct sent_call *)sender->calls.items + sender->calls.count - 1;
}

/* There must be room. */
static inline struct sent_call *sender_push(struct sender *sender, uint32_t site)
{
	struct sent_call *caller = sender_innermost(sender);
	bool is_sent = site != UNSENT_CALL;

	caller[1] =
		(struct sent_call){ site, caller->nesting + is_sent,
				    is_sent ? ++sender->serial : caller->serial,
				    sender->queue->frame_at(sender->queue, sender->calls.count) };
	sender->calls.count++;
	return caller + 1;
}

/* Takes out the last sending's time, as far as it lies before `ticks`. */
static inline void sender_take_out_pause(struct sender *sender, uint64_t ticks)
{
	uint64_t end = MIN(sender->queue->left_ticks, ticks);

	if (end > sender->paused_since) {
		sender->spent_ticks += end - sender->paused_since;
		sender->paused_since = end;
	}
}

static inline void sender_begin_pause(struct sender *sender)
{
	uint64_t ticks = MAX(sender->queue->sent_ticks, sender->queue->probe_ticks);

	sender_take_out_pause(sender, ticks);
	sender->paused_since = ticks;
}

#endif
