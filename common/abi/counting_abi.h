/*
 * What the x86-64 probe knows of a thread, so that it can count a call without a hook.
 * docs/probe-abi.md has the instructions.
 *
 * A thread-local pointer of the runtime is NULL, or leads to a pointer to the thread's `limit`. The
 * trail lies just before that second pointer, and the slots end one page before it. The limit is in
 * memory that the recording shares, and the counters come 1 KiB after it.
 */
#ifndef CTRACE_COUNTING_ABI_H
#define CTRACE_COUNTING_ABI_H

#include <stddef.h>
#include <stdint.h>

/*
 * A counted call is on no shadow stack. But each probe notes where the thread is, and from there
 * the runtime can find all the open calls.
 */
struct ctrace_trail {
	uintptr_t highest_frame; /* a return from a higher one needs the runtime */
	uint64_t work;           /* grows by 1 with each counted call */
	uintptr_t frame;         /* of the last call that began or returned */
	uintptr_t place;         /* its counter if it began; its return address if it returned */
	/*
	 * Negative: identifies a tail call that is under way. Positive: the return address of a
	 * library call that is. Either changes the next entry's key.
	 */
	uint64_t tail;
};

/*
 * An arc's key is return address * the callee's key_factor + tail, and the key's low 16 bits
 * choose a slot. The slot holds the key XOR the arc's counter, so XOR with the same key gives a
 * number below the limit, and with any other key a larger one. A limit of 0 makes every call miss.
 */
enum {
	CTRACE_SLOTS = 1 << 16,
	/* In bytes from the limit. */
	CTRACE_TID_AT = 20,
	CTRACE_COUNTERS_AT = 1024,
	/* In bytes from the pointer to the limit. */
	CTRACE_TRAIL_AT = -(int)sizeof(struct ctrace_trail),
	CTRACE_SLOTS_AT = -4096 - CTRACE_SLOTS * (int)sizeof(uint64_t),
};

#define CTRACE_TRAIL_FIELD(name) (CTRACE_TRAIL_AT + (int)offsetof(struct ctrace_trail, name))

#endif
