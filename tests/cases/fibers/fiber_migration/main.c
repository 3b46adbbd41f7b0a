/* One fiber is resumed by a new thread each time, so a function is entered on
   one thread and returns on another, after the first thread has ended. */
#include <pthread.h>
#include <stdio.h>
#include <ucontext.h>

#define TRACED __attribute__((noipa))

static ucontext_t fiber, carrier;
static char fiber_stack[1 << 16];
static int progress;

TRACED int advance(int n)
{
	return n;
}
TRACED int park(void)
{
	return swapcontext(&fiber, &carrier) == 0;
}

TRACED void task(void)
{
	for (int n = 1; n <= 3; n++) {
		progress += advance(n);
		progress += 10 * park();
	}
	setcontext(&carrier);
}

TRACED void *carry(void *resumed)
{
	*(int *)resumed += swapcontext(&carrier, &fiber) == 0;
	return NULL;
}

TRACED int main(void)
{
	static int resumed;
	getcontext(&fiber);
	fiber.uc_stack = (stack_t){ .ss_sp = fiber_stack, .ss_size = sizeof fiber_stack };
	makecontext(&fiber, task, 0);
	while (resumed < 4) {
		pthread_t thread;
		if (pthread_create(&thread, NULL, carry, &resumed))
			return 1;
		pthread_join(thread, NULL);
	}
	printf("resumed %d progress %d\n", resumed, progress);
	return 0;
}
