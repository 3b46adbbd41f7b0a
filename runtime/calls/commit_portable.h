/*
 * Plain C cannot stop an interrupted commit from going on once the signal handler has returned. So
 * the handler's first probe takes away the memory that it writes to: the packet and the open calls
 * move to new addresses. The commit then stores into nothing, and finds that the position has
 * moved.
 */
#ifndef CTRACE_COMMIT_PORTABLE_H
#define CTRACE_COMMIT_PORTABLE_H

#include "runtime/calls/recorder.h"

static inline bool commit_suits_thread(void)
{
	return true;
}

/* Any records, copied in whole words, and one open call. */
bool commit_all(struct recorder *recorder, uint64_t from, uint64_t to, const void *records,
		size_t bytes, struct open_call *slot, const struct open_call *call);

/*
 * Before an exclusive step. If it returns true, that step must write a record: the position may
 * never again be the one that the commit expects.
 */
bool commit_abort_interrupted(struct recorder *recorder);

#endif
