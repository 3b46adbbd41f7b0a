/* Two fibers share one thread and yield from nested frames, so entries and
   exits on that thread do not nest. */
#include <stdio.h>
#include <ucontext.h>

#define TRACED __attribute__((noipa))

static ucontext_t scheduler, fibers[2];
static char stacks[2][1 << 16];
static int current, slot, received;

TRACED int yield(void)
{
	return swapcontext(&fibers[current], &scheduler) == 0;
}
TRACED int make_item(int n)
{
	return n * n;
}
TRACED void use_item(int item)
{
	received += item;
}

TRACED int send_item(int n)
{
	slot = make_item(n);
	return yield() + 1;
}

TRACED void producer(void)
{
	for (int n = 1; n <= 4; n++)
		send_item(n);
	slot = 0;
}

TRACED void consumer(void)
{
	while (slot) {
		use_item(slot);
		yield();
	}
}

TRACED int resume(int fiber)
{
	current = fiber;
	return swapcontext(&scheduler, &fibers[fiber]) == 0;
}

TRACED void create(int fiber, void (*body)(void))
{
	getcontext(&fibers[fiber]);
	fibers[fiber].uc_stack = (stack_t){ .ss_sp = stacks[fiber], .ss_size = sizeof stacks[0] };
	fibers[fiber].uc_link = &scheduler;
	makecontext(&fibers[fiber], body, 0);
}

TRACED int main(void)
{
	int switches = 0;
	create(0, producer);
	create(1, consumer);
	for (int turn = 0; turn < 10; turn++)
		switches += resume(turn % 2);
	printf("switches %d received %d\n", switches, received);
	return 0;
}
