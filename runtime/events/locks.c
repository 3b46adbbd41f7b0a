#include "runtime/events/locks.h"

#include <linux/futex.h>
#include <pthread.h>

#include "common/format/clock.h"
#include "runtime/calls/waiters.h"

/* In the first word of glibc's read-write lock. */
enum {
	RWLOCK_WRITE_PHASE = 1,
	RWLOCK_READER_SHIFT = 3
};

_Static_assert(!PROBE_IS_X86_64 ||
		       (offsetof(pthread_mutex_t, __data.__owner) == CTRACE_MUTEX_OWNER_AT &&
			offsetof(pthread_mutex_t, __data.__kind) == CTRACE_MUTEX_KIND_AT &&
			(int)PTHREAD_MUTEX_RECURSIVE == CTRACE_MUTEX_RECURSIVE),
	       "stubs rely on this layout");

/* The C++ library's semaphores, latches and atomic waits make this system call themselves. */
static struct lock_call futex_call(uintptr_t word, int command)
{
	if (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET)
		return (struct lock_call){ word, .kind = LOCK_FUTEX };
	if (command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET)
		return (struct lock_call){ .released = word };
	return (struct lock_call){ 0 };
}

/* A mutex that is neither recursive nor checked makes its owner wait too. */
static struct lock_call mutex_call(const struct recorder *recorder, uintptr_t lock)
{
	const volatile pthread_mutex_t *mutex = (const pthread_mutex_t *)lock;
	uint32_t owner = mutex->__data.__owner;
	int kind = mutex->__data.__kind & CTRACE_MUTEX_KIND_MASK;

	if (owner == recorder->tid &&
	    (kind == PTHREAD_MUTEX_RECURSIVE || kind == PTHREAD_MUTEX_ERRORCHECK))
		return (struct lock_call){ 0 };
	return (struct lock_call){ lock, .kind = LOCK_MUTEX, .owner = owner };
}

/* A writer that only waits keeps no reader out, unless the lock prefers writers. */
static bool keeps_readers_out(uintptr_t lock)
{
	const volatile pthread_rwlock_t *rwlock = (const pthread_rwlock_t *)lock;

	return rwlock->__data.__readers & RWLOCK_WRITE_PHASE ||
	       rwlock->__data.__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP;
}

static struct lock_call rwlock_release(uintptr_t lock)
{
	uint32_t word = ((const volatile pthread_rwlock_t *)lock)->__data.__readers;

	return (struct lock_call){ .released = lock,
				   .leaves_readers = !(word & RWLOCK_WRITE_PHASE) &&
						     word >> RWLOCK_READER_SHIFT > 1 };
}

static struct lock_call call_of(const struct recorder *recorder,
				enum ctrace_lock_operation operation, const uintptr_t *arguments)
{
	uintptr_t lock = arguments[0];

	switch (operation) {
	case CTRACE_LOCK_MUTEX:
		return mutex_call(recorder, lock);
	case CTRACE_LOCK_TO_READ:
		return (struct lock_call){ keeps_readers_out(lock) ? lock : 0,
					   .kind = LOCK_RWLOCK };
	case CTRACE_LOCK_TO_WRITE:
		return (struct lock_call){ lock, .kind = LOCK_RWLOCK };
	case CTRACE_LOCK_SEMAPHORE:
		return (struct lock_call){ lock, .kind = LOCK_SEMAPHORE };
	case CTRACE_LOCK_CONDITION:
		return (struct lock_call){ lock, arguments[1], .kind = LOCK_CONDITION };
	case CTRACE_LOCK_CXX_CONDITION:
		return (struct lock_call){ lock, *(const uintptr_t *)arguments[1],
					   .kind = LOCK_CONDITION };
	case CTRACE_LOCK_ATOMIC:
		return (struct lock_call){ lock, .kind = LOCK_FUTEX };
	case CTRACE_LOCK_UNLOCK_MUTEX:
		if (((const volatile pthread_mutex_t *)lock)->__data.__count > 1)
			break;
		return (struct lock_call){ .released = lock };
	case CTRACE_LOCK_UNLOCK_RWLOCK:
		return rwlock_release(lock);
	case CTRACE_LOCK_RELEASE:
	case CTRACE_LOCK_BROADCAST:
		return (struct lock_call){ .released = lock,
					   .wakes_all = operation == CTRACE_LOCK_BROADCAST };
	case CTRACE_LOCK_SYSTEM_CALL:
		return futex_call(arguments[1], (int)arguments[2] & FUTEX_CMD_MASK);
	case CTRACE_LOCK_NONE:
		break;
	}
	return (struct lock_call){ 0 };
}

bool locks_begin_call(struct recorder *recorder, const struct ctrace_body *stub, uintptr_t frame,
		      const uintptr_t arguments[LOCK_ARGUMENTS], struct lock_call *call)
{
	*call = call_of(recorder, ctrace_lock_operation_of(stub), arguments);
	if (call->released && !waiters_may_exist(call->released))
		call->released = 0;
	if (call->released)
		call->turn_ticks = waiters_of(call->released)->turn_ticks;
	if (call->awaited)
		waiters_join(recorder, call->awaited, frame);
	return call->awaited || call->released;
}

/* The user's statement: the first outside system headers whose function did not get the lock. */
struct lock_statement {
	const char *name, *file;
	uint32_t line, flags, scope;
	uint16_t wrappers;
};

/* A user's lambda may be inlined in a system function, and has a lock of its own then. */
static bool is_wrapper(const struct cached_site *caller, const struct ctrace_lock_place *lock)
{
	if (!caller || !site_is_mapped(caller))
		return false;
	if (lock &&
	    !(caller->flags & SITE_INLINED && caller->function->flags & CTRACE_FUNCTION_SYSTEM))
		return lock->flags & CTRACE_LOCK_PASSED_IN;
	return caller->function->flags & CTRACE_FUNCTION_SYSTEM;
}

static struct lock_statement find_statement(const struct transaction *tx)
{
	struct lock_statement found = { .name = "", .file = "" };
	uint16_t wrappers = 0;

	for (uint32_t depth = tx->depth; depth && wrappers < TRACE_MAX_LOCK_WRAPPERS; depth--) {
		const struct open_call *call = shadow_call(tx, depth);
		const struct ctrace_place *place = call->site->place;

		if (!place || !site_is_mapped(call->site))
			break;

		const struct ctrace_lock_place *lock = ctrace_place_lock(place);

		if (call->site->flags & SITE_CONTINUES_CALLER)
			continue;
		found.file = lock ? text_at(&lock->user_file) : ctrace_place_file(place);
		found.line = lock ? lock->user_line : place->line;
		found.wrappers = wrappers;
		if (lock && lock->name) {
			found.name = text_at(&lock->name);
			found.scope = lock->scope;
		}
		found.flags |= lock ? lock->flags : 0;
		if (!is_wrapper(shadow_call(tx, depth - 1)->site, lock))
			break;
		wrappers += !(shadow_call(tx, depth - 1)->flags & CALL_HIDDEN);
	}
	return found;
}

static void write_event(struct transaction *tx, struct trace_lock fields,
			const struct lock_statement *statement, const char *name)
{
	fields.scope = *name ? statement->scope : 0;
	fields.line = statement->line;
	fields.wrappers = statement->wrappers;
	transaction_write(tx,
			  &(struct record_draft){ RECORD_EXTENSION, &fields, sizeof fields,
						  (const char *[]){ name, statement->file, NULL },
						  EXTENSION_LOCK });
}

void locks_write(struct transaction *tx, const struct lock_call *call)
{
	if (tx->refused || shadow_top(tx)->flags & CALL_HIDDEN)
		return;

	struct lock_statement statement = find_statement(tx);
	bool is_semaphore = call->kind == LOCK_FUTEX && statement.flags & CTRACE_LOCK_IS_SEMAPHORE;

	if (call->released) {
		uint64_t ticks = tx->ticks - MIN(call->turn_ticks, tx->ticks);

		write_event(tx,
			    (struct trace_lock){
				    call->released, clock_duration_ns(&process.clock, ticks),
				    .action = call->wakes_all ? LOCK_WAKES_ALL : LOCK_RELEASES },
			    &statement, call->awaited ? "" : statement.name);
		if (!call->leaves_readers)
			waiters_of(call->released)->turn_ticks = tx->ticks;
	}
	if (call->awaited)
		write_event(tx,
			    (struct trace_lock){
				    call->awaited, .owner = call->owner, .action = LOCK_WAITS,
				    .kind = is_semaphore ? LOCK_SEMAPHORE : call->kind },
			    &statement, statement.name);
}
