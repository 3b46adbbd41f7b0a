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

#define HOOK_HEAP CTRACE_HOOK_COUNT  /* its argument is a heap_note */
#define HOOK_NOTHING (HOOK_HEAP + 1) /* only charges instructions */

struct probe {
	enum ctrace_hook hook;
	uintptr_t address;     /* the hook's return address */
	uintptr_t stack;       /* the program's stack pointer */
	uintptr_t argument;    /* a point probe's */
	uint64_t instructions; /* taken from the counters, and not yet recorded */
	const void *own_frame; /* the hook's, for the portable probe */
};

enum {
	STEP_PLAN_BYTES = 640
};

struct step {
	struct recorder *recorder;
	uint64_t ticks;
	const void *own_frame; /* its probe's */
	uint32_t depth;
	bool exclusive;
	bool refused; /* then every further change is ignored */
	/* The plan. It may set one open call. */
	bool has_closed;
	uint32_t calls_begun;
	uint32_t counted_path; /* of the summary */
	uint32_t set_depth;
	struct open_call set_call;
	uint64_t last_ticks;
	size_t bytes;
	uint8_t records[STEP_PLAN_BYTES + STREAM_SLACK_BYTES];
};

/* The innermost is at step->depth. */
static inline const struct open_call *step_call(const struct step *step, uint32_t depth)
{
	return depth == step->set_depth ? &step->set_call : &step->recorder->calls[depth];
}

static inline const struct open_call *step_top(const struct step *step)
{
	return step_call(step, step->depth);
}

/* Refuses a plan. Returns whether the step is exclusive and may go on. */
static inline bool step_needs_exclusive(struct step *step)
{
	step->refused |= !step->exclusive;
	return !step->refused;
}

/* These return false where the step cannot be planned or committed. */
bool step_begin_plan(struct step *step, struct recorder *recorder, uint64_t position);
bool step_commit_plan(struct step *step, uint64_t position);

void step_begin_exclusive(struct step *step, struct recorder *recorder, uint64_t ticks);
void step_end_exclusive(struct step *step);

/* `type` is RECORD_ENTRY, _REENTRY or _RESUME. `words` are the caption's, or NULL. */
void step_open(struct step *step, enum trace_record_type type, const struct open_call *call,
	       const uint64_t *words);

/* Ends the calls above `depth` with RECORD_EXIT, _INFERRED_EXIT or _SUSPEND. */
void step_close_to(struct step *step, uint32_t depth, enum trace_record_type type);

void step_replace_top(struct step *step, const struct open_call *call);

/* Only exclusively. Returns NULL once the step is refused. */
const struct site *step_add_site(struct step *step, const struct site *draft);

/* Opens again a call of another thread, or of an earlier stream. */
void step_resume(struct step *step, const struct open_call *call);

/* A record that belongs to the innermost call. */
void step_write(struct step *step, enum trace_record_type type, const void *fields, size_t bytes);

/* Records the time since the step began as the recorder's own, and moves the step's time on. */
void step_pause(struct step *step);

/* Stops recording this thread. */
void step_give_up(struct step *step, enum trace_loss loss);

#endif
