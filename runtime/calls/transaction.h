/*
 * One probe's changes to the shadow stack, and the records that go with them.
 *
 * On the slow path a transaction is first a plan, made on the program's stack, which is then
 * committed at once. If it needs more (memory, a lock, a new packet), the plan is refused
 * and the probe is handled again on the masked path: on a side stack and with signals masked, where
 * each change takes effect immediately.
 */
#ifndef CTRACE_TRANSACTION_H
#define CTRACE_TRANSACTION_H

#include "runtime/calls/backend.h"

/* Work that is no probe of the plugin's, but needs a transaction. It may run twice. */
struct callback {
	void (*run)(struct transaction *tx, void *context);
	void *context;
};

#define HOOK_CALLBACK CTRACE_HOOK_COUNT       /* its argument is a struct callback */
#define HOOK_INSTRUCTIONS (HOOK_CALLBACK + 1) /* only charges instructions */
#define HOOK_SEND (HOOK_CALLBACK + 2)         /* only sends the queued records */

struct probe {
	enum ctrace_hook hook;
	uintptr_t address;     /* the hook's return address */
	uintptr_t stack;       /* the program's stack pointer */
	uintptr_t argument;    /* see enum ctrace_hook */
	uint64_t instructions; /* taken from the counters, and not yet recorded */
	/* These two are for the portable probe. */
	const void *own_frame;             /* the hook's */
	uintptr_t return_address;          /* the function's, at its entry, return or tail call */
	uintptr_t place;                   /* see trail_hide() */
	const struct lock_call *lock;      /* for the hook LOCK */
	const struct registers *registers; /* under --args, or NULL */
};

/* The frame of the call that the probe begins, or 0 if it is no entry probe. */
static inline uintptr_t probe_entered_frame(const struct probe *probe)
{
	if (probe->hook == CTRACE_HOOK_ENTER_POINT)
		return *(const uintptr_t *)probe->argument;
	return probe->hook == CTRACE_HOOK_ENTER ? probe->stack : 0;
}

enum {
	PLAN_BYTES = 640,
	PLAN_CALLS = 6,
	MAX_CAPTION_BYTES = 8 << 10,
};

struct transaction {
	struct recorder *recorder;
	uint64_t ticks;
	/* At a thread's first probe in a stretch, `ticks` is at first the stretch's begin. */
	uint64_t probe_ticks;  /* 0 otherwise */
	const void *own_frame; /* as in struct probe */
	uint32_t depth;
	bool is_masked;
	bool refused; /* then every further change is ignored */
	/* For trail.c. */
	bool has_trail;
	bool opens_handler;
	uint32_t pieces;          /* the counted calls that it has opened */
	uint32_t counter;         /* of the call that is counted, or 0 */
	uintptr_t library_return; /* that call's return address if it is a library call, or 0 */
	uintptr_t counted_frame;  /* that call's, or the tail call's */
	uintptr_t handler_frame;  /* of a signal handler that begins or returns, or 0 */
	const struct cached_site *tail_call; /* that begins, or NULL */
	struct ctrace_trail trail;           /* as the probe found it */
	/* The plan. It may set a few open calls in a row. */
	bool has_closed;
	uint32_t calls_begun;
	uint32_t set_depth;
	uint32_t set_count;
	struct open_call set_calls[PLAN_CALLS];
	uint64_t last_ticks;
	size_t bytes;
	uint8_t records[PLAN_BYTES + STREAM_SLACK_BYTES];
};

/* The innermost is at tx->depth. */
static inline const struct open_call *shadow_call(const struct transaction *tx, uint32_t depth)
{
	return depth - tx->set_depth < tx->set_count ? &tx->set_calls[depth - tx->set_depth]
						     : &tx->recorder->shadow_stack[depth];
}

static inline const struct open_call *shadow_top(const struct transaction *tx)
{
	return shadow_call(tx, tx->depth);
}

/* Refuses a plan. Returns whether the transaction is on the masked path and may go on. */
static inline bool transaction_needs_mask(struct transaction *tx)
{
	tx->refused |= !tx->is_masked;
	return !tx->refused;
}

/* These return false where the transaction cannot be planned or committed. */
bool transaction_begin_plan(struct transaction *tx, struct recorder *recorder, uint64_t position);
bool transaction_commit_plan(struct transaction *tx, uint64_t position);

void transaction_begin_masked(struct transaction *tx, struct recorder *recorder, uint64_t ticks);
void transaction_end_masked(struct transaction *tx);

/* `type` and `words` are as for a backend's open(). */
void transaction_open(struct transaction *tx, enum trace_record_type type,
		      const struct open_call *call, const uint64_t *words);

/* Ends the calls above `depth` with RECORD_EXIT, _INFERRED_EXIT or _SUSPEND. */
void transaction_close_to(struct transaction *tx, uint32_t depth, enum trace_record_type type);

void transaction_replace_top(struct transaction *tx, const struct open_call *call);

/* Needs the masked path. Returns NULL once the transaction is refused. */
const struct cached_site *transaction_add_site(struct transaction *tx,
					       const struct cached_site *draft);

/* Opens again a call of another thread, or of an earlier stream. */
void transaction_resume(struct transaction *tx, const struct open_call *call);

/* Hands the record to every backend. */
void transaction_write(struct transaction *tx, const struct record_draft *record);

#define RECORD_OF(its_type, value)                                                                 \
	(&(struct record_draft){                                                                   \
		.type = (its_type), .fields = &(value), .field_bytes = sizeof(value) })

/* Records the time since the transaction began as the recorder's own, and moves `ticks` on. */
void transaction_pause(struct transaction *tx);

/* Tells one backend of the open calls, which the other backends know already. */
void transaction_replay(struct transaction *tx, const struct backend *backend);

/* Stops recording this thread. */
void transaction_give_up(struct transaction *tx, enum trace_loss loss);

#endif
