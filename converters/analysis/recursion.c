#include "converters/analysis/recursion.h"

static void count_all(const struct recursion *recursion, int change)
{
	for (void **item = recursion->stack.bottom; item != recursion->stack.top; item++)
		recursion->count(*item, change);
}

static struct item_stack *saved_stack(struct recursion *recursion, const struct thread *thread)
{
	if (!recursion->other_stacks)
		recursion->other_stacks = g_array_new(FALSE, TRUE, sizeof(struct item_stack));
	if (thread->index >= recursion->other_stacks->len)
		g_array_set_size(recursion->other_stacks, thread->index + 1);
	return &g_array_index(recursion->other_stacks, struct item_stack, thread->index);
}

void recursion_prepare(struct recursion *recursion, const struct thread *thread)
{
	struct item_stack *stack = &recursion->stack;

	if (recursion->thread != thread) {
		count_all(recursion, -1);
		if (recursion->thread)
			*saved_stack(recursion, recursion->thread) = *stack;
		*stack = *saved_stack(recursion, thread);
		recursion->thread = thread;
		count_all(recursion, 1);
	}
	if (stack->top != stack->limit)
		return;

	size_t used = stack->top - stack->bottom;
	size_t room = 2 * used + 16;

	stack->bottom = g_renew(void *, stack->bottom, room);
	stack->top = stack->bottom + used;
	stack->limit = stack->bottom + room;
}

void recursion_end_thread(struct recursion *recursion, const struct thread *thread)
{
	recursion_prepare(recursion, thread);
	g_free(recursion->stack.bottom);
	recursion->stack = *saved_stack(recursion, thread) = (struct item_stack){ 0 };
	recursion->thread = NULL;
}

void recursion_clear(struct recursion *recursion)
{
	g_clear_pointer(&recursion->other_stacks, g_array_unref);
}
