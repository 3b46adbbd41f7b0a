#include <ucontext.h>

static ucontext_t home, fiber;
static char stack[1 << 16];

void yield(void)
{
	swapcontext(&fiber, &home);
}

void schedule(void (*body)(void), void (*between)(void))
{
	getcontext(&fiber);
	fiber.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
	fiber.uc_link = &home;
	makecontext(&fiber, body, 0);
	for (int turn = 0; turn < 4; turn++) {
		swapcontext(&home, &fiber);
		between();
	}
}
