#include "converters/nesting.h"

#include <glib.h>

static void count_all(const struct nesting *nesting, int change)
{
	for (uint32_t **counter = nesting->stack; counter != nesting->top; counter++)
		**counter += change;
}

void nesting_switch(struct nesting *nesting, struct thread *thread)
{
	g_autofree struct nesting *saved = g_steal_pointer(&thread->data);

	count_all(nesting, -1);
	if (nesting->thread)
		nesting->thread->data = g_memdup2(nesting, sizeof *nesting);
	*nesting = saved ? *saved : (struct nesting){ .thread = thread };
	count_all(nesting, 1);
}

void nesting_grow(struct nesting *nesting)
{
	size_t used = nesting->top - nesting->stack;
	size_t room = 2 * used + 16;

	nesting->stack = g_renew(uint32_t *, nesting->stack, room);
	nesting->top = nesting->stack + used;
	nesting->limit = nesting->stack + room;
}

void nesting_end_thread(struct nesting *nesting, struct thread *thread)
{
	if (nesting->thread != thread)
		nesting_switch(nesting, thread);
	g_free(nesting->stack);
	*nesting = (struct nesting){ 0 };
}
