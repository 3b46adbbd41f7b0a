#include <alloca.h>
#include <stdio.h>
#include <ucontext.h>

#define TRACED __attribute__((noipa))

enum {
	FIBERS = 2,
	STACK_BYTES = 1 << 14
};

static ucontext_t home, fibers[FIBERS];
static int current, total;

TRACED int yield(void)
{
	volatile char *room = alloca(100 + total);

	room[0] = 1;
	return swapcontext(&fibers[current], &home) + room[0];
}

TRACED int work(int n)
{
	return n;
}
TRACED int produce(int n)
{
	return yield() + work(n);
}

TRACED void generator(void)
{
	for (int n = 0;; n++) {
		int item = produce(n);

		total += item;
	}
}

TRACED void create(int fiber, char *stack)
{
	getcontext(&fibers[fiber]);
	fibers[fiber].uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_BYTES };
	makecontext(&fibers[fiber], generator, 0);
}

TRACED int resume(int fiber)
{
	return swapcontext(&home, &fibers[current = fiber]) + 1;
}

TRACED int main(void)
{
	char *stacks = alloca(FIBERS * STACK_BYTES + total);

	for (int i = 0; i < FIBERS; i++)
		create(i, stacks + i * STACK_BYTES);
	for (int turn = 0; turn < 4 * FIBERS; turn++) {
		resume(turn % FIBERS);
		work(0);
	}
	printf("total %d\n", total);
	return 0;
}
