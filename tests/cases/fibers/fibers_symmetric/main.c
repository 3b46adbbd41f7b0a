#include <stdio.h>
#include <ucontext.h>

#define TRACED __attribute__((noipa))

enum {
	FIBERS = 20,
	LAPS = 5
};

static ucontext_t home, fibers[FIBERS];
static char stacks[FIBERS][1 << 15];
static int total;

TRACED int work(int n)
{
	return n;
}

TRACED int pass_on(int self)
{
	total += work(1);
	swapcontext(&fibers[self], &fibers[(self + 1) % FIBERS]);
	return work(1);
}

TRACED void runner(int self)
{
	for (int lap = 0; lap < LAPS; lap++) {
		int more = pass_on(self);

		total += more;
	}
}

TRACED int main(void)
{
	for (int i = 0; i < FIBERS; i++) {
		getcontext(&fibers[i]);
		fibers[i].uc_stack = (stack_t){ .ss_sp = stacks[i], .ss_size = sizeof stacks[i] };
		fibers[i].uc_link = i + 1 < FIBERS ? &fibers[i + 1] : &home;
		makecontext(&fibers[i], (void (*)(void))runner, 1, i);
	}
	swapcontext(&home, &fibers[0]);
	printf("total %d\n", total + work(0));
	return 0;
}
