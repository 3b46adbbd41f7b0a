/*
 * Names locks as the source does. Before inlining, each call that is given a lock is noted:
 *
 *	MutexLock guard(&mutex_);	"DBImpl::mutex_"
 *	mu_->Lock();			in MutexLock's constructor; the lock was passed in
 *	mu_.lock();			in Mutex::Lock; the same
 *
 * A lock that was passed in takes the name that its caller has for it. So does every lock in a
 * system header. The plugin follows that through inlined calls, and the runtime through the others.
 */
#ifndef CTRACE_LOCK_NAMES_H
#define CTRACE_LOCK_NAMES_H

#include "plugin/base/gcc_api.h"

struct lock_use {
	std::string name; /* may be empty */
	location_t location = UNKNOWN_LOCATION;
	unsigned flags = 0; /* enum ctrace_lock_place_flag */
	uint32_t scope = 0; /* as in struct trace_lock */
};

/* Call it before the passes that place probes are registered. */
void lock_names_register();

/* For a call of the current function, after inlining. Returns false if it is given no lock. */
bool lock_use_at(location_t call, lock_use *use);

#endif
