/*
 * Library calls and locks. Part of the probe ABI; docs/probe-abi.md has a stub's instructions.
 *
 * A call of a library's function goes to a stub, which has an entry probe and jumps on. So the
 * function gets its arguments and its return address as in the plain build. The probe after the
 * call ends it. A stub is a body with one call, that jump, and one switch.
 *
 * That probe takes a hook, which is dear for memcpy(). So the stubs of some simple functions are
 * wrappers: while they record, they call the function, and have an exit probe of their own.
 */
#ifndef CTRACE_LIBRARY_ABI_H
#define CTRACE_LIBRARY_ABI_H

#include "common/abi/probe_abi.h"

#define CTRACE_STUB_PREFIX "__ctrace_call_2."
#define CTRACE_WRAPPER_PREFIX "__ctrace_wrap_2."

/* An indirect call may go through a chooser, which jumps to %r11, or to that function's stub. */
#define CTRACE_CHOOSER_PREFIX "__ctrace_choose."

/* The bits of a stub's switch. */
enum ctrace_stub_switch {
	CTRACE_STUB_UNWANTED = 1 << 0,
	CTRACE_STUB_PROBED = 1 << 1,  /* its target has probes of its own */
	CTRACE_STUB_CHECKED = 1 << 2, /* for those */
	CTRACE_STUB_OFF = CTRACE_STUB_UNWANTED | CTRACE_STUB_PROBED,
};

/*
 * What a stub's function does with the lock that its first argument points to. The stub calls the
 * hook LOCK if the lock is taken or, for a release, if a thread waits for it.
 */
enum ctrace_lock_operation {
	CTRACE_LOCK_NONE,
	CTRACE_LOCK_MUTEX,
	CTRACE_LOCK_TO_READ,
	CTRACE_LOCK_TO_WRITE,
	CTRACE_LOCK_SEMAPHORE,
	CTRACE_LOCK_CONDITION,     /* the second argument is its mutex */
	CTRACE_LOCK_CXX_CONDITION, /* the second argument points to its mutex's address */
	CTRACE_LOCK_ATOMIC,        /* from GCC 16 on, libstdc++ makes the system call itself */
	CTRACE_LOCK_UNLOCK_MUTEX,
	CTRACE_LOCK_UNLOCK_RWLOCK,
	CTRACE_LOCK_RELEASE, /* a signal or a post */
	CTRACE_LOCK_BROADCAST,
	CTRACE_LOCK_SYSTEM_CALL, /* syscall(), whose arguments say whether it waits or wakes */
};

static inline enum ctrace_lock_operation ctrace_lock_operation_of(const struct ctrace_body *body)
{
	return (enum ctrace_lock_operation)(body->flags >> CTRACE_BODY_LOCK_SHIFT);
}

/* The words of glibc's locks, which static initialisers and shared memory keep stable. */
enum {
	CTRACE_MUTEX_OWNER_AT = 8,
	CTRACE_MUTEX_KIND_AT = 16,
	CTRACE_MUTEX_KIND_MASK = 3,
	CTRACE_MUTEX_RECURSIVE = 1,
	CTRACE_RWLOCK_WRITTEN = 2, /* in its first word */
	CTRACE_RWLOCK_WRITTEN_OR_READ = ~1,
};

/* The threads of a process that wait for the locks whose addresses have one hash. */
struct ctrace_waiters {
	uint32_t count;
	uint32_t address_sum; /* of the low halves */
	uint32_t last_address;
	uint32_t unused;
	uint64_t turn_ticks; /* when the first began to wait, or the last release since */
	uint64_t padding;
};

enum {
	CTRACE_WAITERS_BITS = 12,
	CTRACE_WAITERS_FACTOR = 0x61c88647,
};

static inline uint32_t ctrace_waiters_index(uintptr_t lock)
{
	return (uint32_t)lock * CTRACE_WAITERS_FACTOR >> (32 - CTRACE_WAITERS_BITS);
}

enum ctrace_lock_place_flag {
	/* The function got the lock from its caller, who may have a better name for it. */
	CTRACE_LOCK_PASSED_IN = 1 << 0,
	CTRACE_LOCK_IS_SEMAPHORE = 1 << 1,
};

/* A place with CTRACE_PLACE_LOCK refers to one of these, in place of its file. */
struct ctrace_lock_place {
	ctrace_offset file;
	ctrace_offset name;
	/* Where the user's code has the call, outside the guards and wrappers that were inlined. */
	ctrace_offset user_file;
	uint32_t user_line;
	uint32_t scope; /* as in struct trace_lock */
	uint32_t flags;
};

/* NULL unless the call passes a lock. */
static inline const struct ctrace_lock_place *ctrace_place_lock(const struct ctrace_place *place)
{
	return place->flags & CTRACE_PLACE_LOCK
		       ? (const struct ctrace_lock_place *)ctrace_reach(&place->file)
		       : NULL;
}

static inline const char *ctrace_place_file(const struct ctrace_place *place)
{
	const struct ctrace_lock_place *lock = ctrace_place_lock(place);

	return text_at(lock ? &lock->file : &place->file);
}

#endif
