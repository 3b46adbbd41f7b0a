/*
 * A summary reads no clock, so what a call costs is the hook's own instructions. These hooks are
 * written by hand, and know only calls that the direct way has left a memo of. They hand the rest
 * to it.
 */
#ifndef CTRACE_SUMMARY_HOOKS_H
#define CTRACE_SUMMARY_HOOKS_H

#include "runtime/recorder.h"

void memo_enter(void);
void memo_leave(void);
void memo_returned(void);

/* For a process in which one module counts instructions. */
void memo_enter_counting(void);
void memo_leave_counting(void);

/* Where they go on to. */
KEEPS_REGISTERS void summary_enter(void);
KEEPS_REGISTERS void summary_leave(void);
KEEPS_REGISTERS void quick_returned(void);

enum {
	MEMO_HASH_FACTOR = 0x3779b97f
};

static inline uint32_t memo_caller_key(const struct open_call *caller)
{
	return caller->flags >> 32;
}

/* `caller` is as it was before the call, which has just been opened as `call`. */
static inline void memo_write(struct summary *summary, const struct open_call *caller,
			      const struct open_call *call, uint64_t *counter)
{
	uintptr_t probe = call->site->key.probe;
	uint32_t hash =
		((uint32_t)(probe + call->return_address * 2) ^ memo_caller_key(caller) << 4) *
		MEMO_HASH_FACTOR;
	volatile struct summary_memo *memo = &summary->memos[hash >> (32 - SUMMARY_MEMO_BITS)];

	/* A signal handler must find it empty or whole, and must not write to it as well. */
	if (summary->is_writing_memo)
		return;
	summary->is_writing_memo = true;
	memo->probe = 0;
	memo->return_address = call->return_address;
	memo->caller_tail = caller->tail;
	memo->caller_distance = caller->frame - call->frame;
	memo->caller_key = memo_caller_key(caller);
	memo->path = call->flags >> CALL_PATH_SHIFT;
	memo->site = call->site;
	memo->flags_added = call->flags - (caller->flags & 0xffff0000);
	memo->counter = counter;
	memo->probe = probe;
	summary->is_writing_memo = false;
}

#endif
