/*
 * One probe's changes to the open calls, and the records that tell of them.
 *
 * A step is first only planned, on the program's stack, and then committed in one go. If it needs
 * more (memory, a lock, a new packet, LTTng), the plan is refused and the step is taken again,
 * exclusively: on a side stack, with signals blocked, each change taking effect at once.
 */
#ifndef CTRACE_TRANSACTION_H
#define CTRACE_TRANSACTION_H

#include "runtime/calls/recorder.h"

/* An allocation or a free, on its way from the heap watcher. */
struct heap_note {
	enum trace_record_type type;
	struct heap_block *block;
	bool recorded;
};

#define HOOK_HEAP CTRACE_HOOK_COUNT       /* its argument is a heap_note */
#define HOOK_INSTRUCTIONS (HOOK_HEAP + 1) /* only charges instructions */

struct probe {
	enum ctrace_hook hook;
	uintptr_t address;     /* the hook's return address */
	uintptr_t stack;       /* the program's stack pointer */
	uintptr_t argument;    /* a point probe's */
	uint64_t instructions; /* taken from the counters, and not yet recorded */
	const void *own_frame; /* the hook's, for the portable probe */
};

enum {
	PLAN_BYTES = 640
};

struct transaction {
	struct recorder *recorder;
	uint64_t ticks;
	const void *own_frame; /* its probe's */
	uint32_t depth;
	bool is_masked;
	bool refused; /* then every further change is ignored */
	/* The plan. It may set one open call. */
	bool has_closed;
	uint32_t calls_begun;
	uint32_t counted_path; /* of the summary */
	uint32_t set_depth;
	struct open_call set_call;
	uint64_t last_ticks;
	size_t bytes;
	uint8_t records[PLAN_BYTES + STREAM_SLACK_BYTES];
};

/* The innermost is at step->depth. */
static inline const struct open_call *shadow_call(const struct transaction *tx, uint32_t depth)
{
	return depth == tx->set_depth ? &tx->set_call : &tx->recorder->shadow_stack[depth];
}

static inline const struct open_call *shadow_top(const struct transaction *tx)
{
	return shadow_call(tx, tx->depth);
}

/* Refuses a plan. Returns whether the step is exclusive and may go on. */
static inline bool transaction_needs_mask(struct transaction *tx)
{
	tx->refused |= !tx->is_masked;
	return !tx->refused;
}

/* These return false where the step cannot be planned or committed. */
bool transaction_begin_plan(struct transaction *tx, struct recorder *recorder, uint64_t position);
bool transaction_commit_plan(struct transaction *tx, uint64_t position);

void transaction_begin_masked(struct transaction *tx, struct recorder *recorder, uint64_t ticks);
void transaction_end_masked(struct transaction *tx);

/* `type` is RECORD_ENTRY, _REENTRY or _RESUME. `words` are the caption's, or NULL. */
void transaction_open(struct transaction *tx, enum trace_record_type type,
		      const struct open_call *call, const uint64_t *words);

/* Ends the calls above `depth` with RECORD_EXIT, _INFERRED_EXIT or _SUSPEND. */
void transaction_close_to(struct transaction *tx, uint32_t depth, enum trace_record_type type);

void transaction_replace_top(struct transaction *tx, const struct open_call *call);

/* Only exclusively. Returns NULL once the step is refused. */
const struct cached_site *transaction_add_site(struct transaction *tx,
					       const struct cached_site *draft);

/* Opens again a call of another thread, or of an earlier stream. */
void transaction_resume(struct transaction *tx, const struct open_call *call);

/* A record that belongs to the innermost call. */
void transaction_write(struct transaction *tx, enum trace_record_type type, const void *fields,
		       size_t bytes);

/* Records the time since the step began as the recorder's own, and moves the step's time on. */
void transaction_pause(struct transaction *tx);

/* Stops recording this thread. */
void transaction_give_up(struct transaction *tx, enum trace_loss loss);

#endif
