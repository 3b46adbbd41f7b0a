/*
 * Stand-ins for threads, which a path tree has in place of a function to keep their paths apart. A
 * thread has one for each shard. Some threads share one, so that the tree stays small.
 */
#ifndef CTRACE_THREAD_ROOTS_H
#define CTRACE_THREAD_ROOTS_H

#include <glib.h>

#include "converters/model/run.h"

/* The list owns the roots. */
GPtrArray *thread_roots_new(void);
const struct function *thread_roots_add(GPtrArray *roots, const struct thread *thread,
					bool is_shared);

/* Takes over a shard's list. With `are_shared`, its threads lose their own roots. */
void thread_roots_merge(GPtrArray *into, GPtrArray *from, bool are_shared);

/* What a root of the shard has then become. */
const struct function *thread_root_merged(const struct function *root);

/* Call it after the last merge. */
void thread_roots_finish(GPtrArray *roots);

/* After that: the root's thread, or NULL if any of its calls are under the shared root. */
const struct thread *thread_of_root(const struct function *root);

#endif
