/* Memory that is never freed: a probe that a signal interrupted may still be reading it. */
#ifndef CTRACE_ARENA_H
#define CTRACE_ARENA_H

#include <stddef.h>

struct arena {
	char *next;
	size_t left;
	size_t total;
};

/* Returns zeroed memory on a cache line's edge, or NULL. */
void *arena_allocate(struct arena *arena, size_t bytes);

#endif
