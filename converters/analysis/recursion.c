#include "converters/analysis/recursion.h"

#include <glib.h>

static void count_all(const struct nesting *nesting, int change)
{
	for (void **item = nesting->stack; item != nesting->top; item++)
		nesting->count(*item, change);
}

static void switch_thread(struct nesting *nesting, struct thread *thread)
{
	g_autofree struct nesting *saved = g_steal_pointer(&thread->data);

	count_all(nesting, -1);
	if (nesting->thread)
		nesting->thread->data = g_memdup2(nesting, sizeof *nesting);
	*nesting = saved ? *saved : (struct nesting){ .count = nesting->count, .thread = thread };
	count_all(nesting, 1);
}

void nesting_prepare(struct nesting *nesting, struct thread *thread)
{
	if (nesting->thread != thread)
		switch_thread(nesting, thread);
	if (nesting->top != nesting->limit)
		return;

	size_t used = nesting->top - nesting->stack;
	size_t room = 2 * used + 16;

	nesting->stack = g_renew(void *, nesting->stack, room);
	nesting->top = nesting->stack + used;
	nesting->limit = nesting->stack + room;
}

void nesting_end_thread(struct nesting *nesting, struct thread *thread)
{
	nesting_prepare(nesting, thread);
	g_free(nesting->stack);
	*nesting = (struct nesting){ .count = nesting->count };
}
