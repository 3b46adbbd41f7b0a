#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

#define TRACED __attribute__((noipa))

enum {
	FIBERS = 30000,
	STACK_BYTES = 16 << 10,
	STRIDE = 7919
};

static ucontext_t home, fibers[FIBERS];
static int current, total;

TRACED int yield(void)
{
	return swapcontext(&fibers[current], &home) + 1;
}

TRACED void task(void)
{
	total += yield();
}

TRACED int resume(void)
{
	return swapcontext(&home, &fibers[current]) + 1;
}

TRACED int main(void)
{
	char *stacks = malloc((size_t)FIBERS * STACK_BYTES);

	for (size_t i = 0; i < FIBERS; i++) {
		getcontext(&fibers[i]);
		fibers[i].uc_stack =
			(stack_t){ .ss_sp = stacks + i * STACK_BYTES, .ss_size = STACK_BYTES };
		fibers[i].uc_link = &home;
		makecontext(&fibers[i], task, 0);
	}
	for (int turn = 0; turn < 2 * FIBERS; turn++) {
		resume();
		current = (current + STRIDE) % FIBERS;
	}
	printf("total %d\n", total);
	free(stacks);
	return 0;
}
