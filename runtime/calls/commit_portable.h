/*
 * Plain C cannot stop an interrupted commit from going on once the signal handler has returned. So
 * the handler's first probe moves the packet and the shadow stack to new addresses. The commit's
 * remaining stores land in the old memory, the decoy, and it then finds that the position has
 * moved.
 */
#ifndef CTRACE_COMMIT_PORTABLE_H
#define CTRACE_COMMIT_PORTABLE_H

#include "runtime/calls/recorder.h"

static inline bool commit_suits_thread(void)
{
	return true;
}

/* Commits any records, which it copies in whole words, and `count` open calls. */
bool commit_all(struct recorder *recorder, uint64_t from, uint64_t to, const void *records,
		size_t bytes, struct open_call *slots, const struct open_call *calls, size_t count);

/*
 * Call it before a masked transaction. If it returns true, that transaction must write a record, so
 * that the position never again has the value that the interrupted commit expects.
 */
bool commit_abort_interrupted(struct recorder *recorder);

#endif
