/* A bump allocator that never reuses memory. If it is entered again while its
   lock is held, it exits with status 70 instead of hanging. */
#define _GNU_SOURCE
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))

static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static char arena[256 << 20];
static char *top = arena;

TRACED static void *carve(size_t align, size_t size)
{
	char *block = top + sizeof size;
	block += -(uintptr_t)block & (align - 1);
	if (size > sizeof arena || (size_t)(block - arena) + size > sizeof arena)
		return NULL;
	((size_t *)block)[-1] = size;
	top = block + size;
	return block;
}

TRACED void *memalign(size_t align, size_t size)
{
	if (pthread_mutex_lock(&lock))
		_exit(70);
	void *block = carve(align < 16 ? 16 : align, size);
	pthread_mutex_unlock(&lock);
	return block;
}

TRACED void *malloc(size_t size)
{
	return memalign(16, size);
}
TRACED void *calloc(size_t count, size_t size)
{
	return memalign(16, count * size);
}
TRACED void *aligned_alloc(size_t align, size_t size)
{
	return memalign(align, size);
}
TRACED void free(void *block)
{
	(void)block;
}

TRACED int posix_memalign(void **block, size_t align, size_t size)
{
	*block = memalign(align, size);
	return *block ? 0 : ENOMEM;
}

TRACED void *realloc(void *old, size_t size)
{
	void *block = memalign(16, size);
	size_t had = old ? ((size_t *)old)[-1] : 0;
	return block && had ? memcpy(block, old, had < size ? had : size) : block;
}
