/*
 * The lock on a process's list of modules. The module constructor includes this, so its name has
 * that file's prefix. Unless it must wait, it makes no system call: the program may be in a
 * sandbox.
 */
#ifndef CTRACE_ANCHOR_LOCK_H
#define CTRACE_ANCHOR_LOCK_H

#include <linux/futex.h>
#include <time.h>

#include "common/abi/attach_abi.h"
#include "runtime/sys/kernel.h"

enum {
	ANCHOR_RETRY_NS = 100000,
	/*
	 * After so many, `record` was killed, or the holder is a thread that a fork has left
	 * behind.
	 */
	ANCHOR_RETRIES = 20000,
};

static inline __attribute__((always_inline)) void anchor_unlock(struct attach_anchor *anchor)
{
	__atomic_store_n(&anchor->lock, 0, __ATOMIC_RELEASE);
}

static inline __attribute__((always_inline)) bool anchor_try_lock(struct attach_anchor *anchor,
								  uint32_t value)
{
	uint32_t holder = __atomic_load_n(&anchor->lock, __ATOMIC_RELAXED);

	if (holder && (holder == ANCHOR_HELD_BRIEFLY || holder == kernel_call(SYS_getpid)))
		return false;
	return __atomic_compare_exchange_n(&anchor->lock, &holder, value, false, __ATOMIC_SEQ_CST,
					   __ATOMIC_RELAXED);
}

/* It also waits while `record` writes to the modules. */
static __attribute__((unused)) void __ctrace_lock_anchor(struct attach_anchor *anchor)
{
	for (int tries = 0; tries < ANCHOR_RETRIES; tries++) {
		struct timespec pause = { 0, ANCHOR_RETRY_NS };
		uint32_t never = 0;

		if (anchor_try_lock(anchor, ANCHOR_HELD_BRIEFLY)) {
			if (__atomic_load_n(&anchor->request.phase, __ATOMIC_SEQ_CST) !=
			    ATTACH_PREPARING)
				return;
			anchor_unlock(anchor);
		}
		kernel_call(SYS_futex, &never, FUTEX_WAIT_PRIVATE, 0, &pause);
	}
	anchor->request.phase = ATTACH_NONE;
	anchor->lock = ANCHOR_HELD_BRIEFLY;
}

#endif
