#include "runtime/repair/suspended_fibers.h"

#include "runtime/sys/kernel.h"

enum {
	MAX_SUSPENDED_FIBERS = 1 << 18, /* any more resume without their outer calls */
	SIZE_CLASSES = 25,
};

struct fiber {
	struct fiber *next_spare;
	uint32_t size_class; /* `calls` has room for 1 << size_class */
	uint32_t count;
	uint32_t collection; /* the one that was open when it was suspended */
	struct open_call calls[];
};

struct suspended_fibers {
	struct arena arena;
	struct fiber *spares[SIZE_CLASSES];
	size_t count;
	struct fiber *by_address[MAX_SUSPENDED_FIBERS]; /* highest first, the order in which mmap()
							   allocates */
};

static uintptr_t highest_frame(const struct fiber *stack)
{
	return stack->calls[0].frame;
}

/* The number of stacks whose highest frame is at least `address`. */
static size_t count_above(const struct suspended_fibers *fibers, uintptr_t address)
{
	size_t low = 0;
	size_t high = fibers->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (highest_frame(fibers->by_address[middle]) >= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct fiber *take_out(struct suspended_fibers *fibers, size_t index)
{
	struct fiber *stack = fibers->by_address[index];

	for (fibers->count--; index < fibers->count; index++)
		fibers->by_address[index] = fibers->by_address[index + 1];
	return stack;
}

static void recycle(struct suspended_fibers *fibers, struct fiber *stack)
{
	stack->next_spare = fibers->spares[stack->size_class];
	fibers->spares[stack->size_class] = stack;
}

static struct fiber *new_stack(struct suspended_fibers *fibers, uint32_t count)
{
	uint32_t size_class = 32 - __builtin_clz(count);
	struct fiber *stack = fibers->spares[size_class];

	if (stack)
		fibers->spares[size_class] = stack->next_spare;
	else
		stack = arena_allocate(&fibers->arena,
				       sizeof *stack + (sizeof(struct open_call) << size_class));
	if (stack)
		*stack = (struct fiber){ .size_class = size_class,
					 .count = count,
					 .collection = wipe_on_fork.collection };
	return stack;
}

static void remember(struct suspended_fibers *fibers, const struct open_call *calls, uint32_t count)
{
	size_t index = count_above(fibers, calls[count - 1].frame);

	/* Any fiber that was suspended at these addresses must have ended. */
	while (index) {
		const struct fiber *other = fibers->by_address[index - 1];

		if (other->calls[other->count - 1].frame > calls[0].frame)
			break;
		recycle(fibers, take_out(fibers, --index));
	}

	struct fiber *stack =
		fibers->count < MAX_SUSPENDED_FIBERS ? new_stack(fibers, count) : NULL;

	if (!stack)
		return;
	for (uint32_t i = 0; i < count; i++)
		stack->calls[i] = calls[i];
	for (size_t at = fibers->count++; at > index; at--)
		fibers->by_address[at] = fibers->by_address[at - 1];
	fibers->by_address[index] = stack;
}

void fibers_suspend(struct transaction *tx, uint32_t depth)
{
	process_lock();
	if (wipe_on_fork.fibers ||
	    (wipe_on_fork.fibers = kernel_allocate(sizeof *wipe_on_fork.fibers)))
		remember(wipe_on_fork.fibers, shadow_call(tx, depth), tx->depth - depth + 1);
	process_unlock();
	transaction_close_to(tx, depth - 1, RECORD_SUSPEND);
}

void fibers_forget_all(void)
{
	struct suspended_fibers *fibers = wipe_on_fork.fibers;

	while (fibers && fibers->count)
		recycle(fibers, take_out(fibers, fibers->count - 1));
}

uintptr_t fibers_next_frame(uintptr_t frame)
{
	uintptr_t next = UINTPTR_MAX;

	process_lock();

	size_t above = count_above(wipe_on_fork.fibers, frame);
	const struct fiber *stack = above ? wipe_on_fork.fibers->by_address[above - 1] : NULL;

	for (uint32_t i = 0; stack && i < stack->count && stack->calls[i].frame >= frame; i++)
		next = stack->calls[i].frame;
	process_unlock();
	return next;
}

/* Removes the fiber that `running` is on from the table, cut to the calls that still run. */
static struct fiber *take_stack_of(struct suspended_fibers *fibers,
				   const struct activation *running)
{
	size_t above = fibers ? count_above(fibers, running->lowest_frame) : 0;
	struct fiber *stack = above ? fibers->by_address[above - 1] : NULL;

	for (uint32_t count = stack ? stack->count : 0; count; count--) {
		if (call_is(&stack->calls[count - 1], running)) {
			stack->count = count;
			return take_out(fibers, above - 1);
		}
	}
	return NULL;
}

bool fibers_resume(struct transaction *tx, const struct activation *running)
{
	process_lock();

	struct fiber *stack = take_stack_of(wipe_on_fork.fibers, running);

	process_unlock();
	if (!stack)
		return false;
	for (uint32_t i = 0; i < stack->count; i++) {
		if (stack->collection != wipe_on_fork.collection)
			stack->calls[i].flags |= CALL_PREDATES;
		transaction_resume(tx, &stack->calls[i]);
	}
	process_lock();
	recycle(wipe_on_fork.fibers, stack);
	process_unlock();
	return true;
}
