/*
 * The malloc family, in front of whichever allocator the program would have used. With no listener
 * each ends in a tail call, so that a sanitizer's or a debugger's stacks do not change.
 */
#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>

#include "runtime/memory/block_table.h"
#include "runtime/memory/watcher.h"

#define FAMILY(X)                                                                                  \
	X(malloc)                                                                                  \
	X(free)                                                                                    \
	X(calloc)                                                                                  \
	X(realloc)                                                                                 \
	X(reallocarray)                                                                            \
	X(posix_memalign)                                                                          \
	X(aligned_alloc)                                                                           \
	X(memalign)                                                                                \
	X(valloc)                                                                                  \
	X(pvalloc)

#define DECLARE(name) __typeof__(name) *(name);
#define LOOK_UP(name) allocator.name = dlsym(RTLD_NEXT, #name);

static struct {
	FAMILY(DECLARE)
} allocator;

/*
 * Requests may come before constructors run, but not from two threads: starting one allocates.
 * dlsym() does not, for a symbol that it finds.
 */
static __attribute__((constructor, noinline)) void find_allocator(void){ FAMILY(LOOK_UP) }

#define NEXT(name) (allocator.name ? allocator.name : (find_allocator(), allocator.name))

#define ALLOCATE(bytes, call) (watcher_begin() ? watcher_allocated(call, bytes) : (call))

EXPORTED void *malloc(size_t bytes)
{
	return ALLOCATE(bytes, NEXT(malloc)(bytes));
}

/* If the product overflows, the request fails and nothing is counted. */
EXPORTED void *calloc(size_t count, size_t size)
{
	return ALLOCATE(count * size, NEXT(calloc)(count, size));
}

EXPORTED void *aligned_alloc(size_t alignment, size_t bytes)
{
	return ALLOCATE(bytes, NEXT(aligned_alloc)(alignment, bytes));
}

EXPORTED void *memalign(size_t alignment, size_t bytes)
{
	return ALLOCATE(bytes, NEXT(memalign)(alignment, bytes));
}

EXPORTED void *valloc(size_t bytes)
{
	return ALLOCATE(bytes, NEXT(valloc)(bytes));
}

EXPORTED void *pvalloc(size_t bytes)
{
	return ALLOCATE(bytes, NEXT(pvalloc)(bytes));
}

EXPORTED int posix_memalign(void **result, size_t alignment, size_t bytes)
{
	if (!watcher_begin())
		return NEXT(posix_memalign)(result, alignment, bytes);

	int failure = NEXT(posix_memalign)(result, alignment, bytes);

	if (!failure)
		watcher_allocated(*result, bytes);
	return failure;
}

/* Even with no listener, since the table must forget the block. */
EXPORTED void free(void *address)
{
	if (address)
		watcher_freeing(address);
	else
		watched_thread.has_freed_null = true;
	NEXT(free)(address);
}

/* C23's. The size is only a hint, and the allocator may be older than these. */
EXPORTED void free_sized(void *address, size_t bytes)
{
	(void)bytes;
	free(address);
}

EXPORTED void free_aligned_sized(void *address, size_t alignment, size_t bytes)
{
	(void)alignment;
	free_sized(address, bytes);
}

/* A free of the old block and an allocation of the new one, whether or not it moves. */
EXPORTED void *realloc(void *address, size_t bytes)
{
	struct trace_block *old = block_table_find(address);

	if (!old)
		return ALLOCATE(bytes, NEXT(realloc)(address, bytes));

	bool is_watched = watcher_begin();

	/* Another thread may be given the old address before the call returns. */
	block_table_set_aside(old);

	void *moved = NEXT(realloc)(address, bytes);

	if (!moved && bytes) {
		block_table_restore(old, address);
		return NULL;
	}

	/* The listener may allocate. */
	bool is_counted = moved == watched_thread.newest_block;

	watcher_retire(old);
	return is_watched && !is_counted ? watcher_allocated(moved, bytes) : moved;
}

EXPORTED void *reallocarray(void *address, size_t count, size_t size)
{
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes))
		return NEXT(reallocarray)(address, count, size);
	return realloc(address, bytes);
}
