#include "runtime/calls/suspended_fibers.h"

#include "runtime/sys/kernel.h"

enum {
	MAX_PARKED_STACKS = 1 << 18, /* a fiber beyond them resumes without its outer calls */
	SIZE_CLASSES = 25,
};

struct parked_stack {
	struct parked_stack *next_spare;
	uint32_t size_class; /* it has room for 2 to this power */
	uint32_t count;
	struct open_call calls[];
};

struct parked_stacks {
	struct arena arena;
	struct parked_stack *spares[SIZE_CLASSES];
	size_t count;
	struct parked_stack *by_address[MAX_PARKED_STACKS]; /* highest first, as mmap() goes */
};

static uintptr_t highest_frame(const struct parked_stack *stack)
{
	return stack->calls[0].frame;
}

/* The number of stacks whose highest frame is at least `address`. */
static size_t count_above(const struct parked_stacks *parked, uintptr_t address)
{
	size_t low = 0;
	size_t high = parked->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (highest_frame(parked->by_address[middle]) >= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct parked_stack *take_out(struct parked_stacks *parked, size_t index)
{
	struct parked_stack *stack = parked->by_address[index];

	for (parked->count--; index < parked->count; index++)
		parked->by_address[index] = parked->by_address[index + 1];
	return stack;
}

static void recycle(struct parked_stacks *parked, struct parked_stack *stack)
{
	stack->next_spare = parked->spares[stack->size_class];
	parked->spares[stack->size_class] = stack;
}

static struct parked_stack *new_stack(struct parked_stacks *parked, uint32_t count)
{
	uint32_t size_class = 32 - __builtin_clz(count);
	struct parked_stack *stack = parked->spares[size_class];

	if (stack)
		parked->spares[size_class] = stack->next_spare;
	else
		stack = arena_allocate(&parked->arena,
				       sizeof *stack + (sizeof(struct open_call) << size_class));
	if (stack)
		*stack = (struct parked_stack){ .size_class = size_class, .count = count };
	return stack;
}

static void park(struct parked_stacks *parked, const struct open_call *calls, uint32_t count)
{
	size_t index = count_above(parked, calls[count - 1].frame);

	/* Whatever was parked at these addresses belonged to a fiber that has ended. */
	while (index) {
		const struct parked_stack *other = parked->by_address[index - 1];

		if (other->calls[other->count - 1].frame > calls[0].frame)
			break;
		recycle(parked, take_out(parked, --index));
	}

	struct parked_stack *stack =
		parked->count < MAX_PARKED_STACKS ? new_stack(parked, count) : NULL;

	if (!stack)
		return;
	for (uint32_t i = 0; i < count; i++)
		stack->calls[i] = calls[i];
	for (size_t at = parked->count++; at > index; at--)
		parked->by_address[at] = parked->by_address[at - 1];
	parked->by_address[index] = stack;
}

void parked_suspend(struct step *step, uint32_t depth)
{
	process_lock();
	if (unforked.parked || (unforked.parked = kernel_allocate(sizeof *unforked.parked)))
		park(unforked.parked, step_call(step, depth), step->depth - depth + 1);
	process_unlock();
	step_close_to(step, depth - 1, RECORD_SUSPEND);
}

/* Shortens it to the calls that still run. */
static struct parked_stack *take_stack_of(struct parked_stacks *parked,
					  const struct activation *running)
{
	size_t above = parked ? count_above(parked, running->lowest_frame) : 0;
	struct parked_stack *stack = above ? parked->by_address[above - 1] : NULL;

	for (uint32_t count = stack ? stack->count : 0; count; count--) {
		if (call_is(&stack->calls[count - 1], running)) {
			stack->count = count;
			return take_out(parked, above - 1);
		}
	}
	return NULL;
}

bool parked_resume(struct step *step, const struct activation *running)
{
	process_lock();

	struct parked_stack *stack = take_stack_of(unforked.parked, running);

	process_unlock();
	if (!stack)
		return false;
	for (uint32_t i = 0; i < stack->count; i++)
		step_resume(step, &stack->calls[i]);
	process_lock();
	recycle(unforked.parked, stack);
	process_unlock();
	return true;
}
