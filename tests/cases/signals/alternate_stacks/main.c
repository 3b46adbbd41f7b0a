#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

#define TRACED __attribute__((noipa))

enum {
	STACK_BYTES = 1 << 16
};

static sigjmp_buf escape;
static int jumps, handled;

TRACED int count(void)
{
	return ++handled;
}

TRACED void handler(int number)
{
	count();
	if (jumps)
		siglongjmp(escape, number);
	count();
}

TRACED int provoke(void)
{
	return raise(SIGUSR1) + 1;
}
TRACED int after(void)
{
	return 1;
}

TRACED void *on_stack(void *stack)
{
	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = STACK_BYTES }, NULL);
	for (jumps = 0; jumps < 2; jumps++) {
		if (!sigsetjmp(escape, 1))
			provoke();
		after();
	}
	sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, NULL);
	return NULL;
}

TRACED int main(void)
{
	static char below[STACK_BYTES];
	char inside[STACK_BYTES];
	pthread_t thread;

	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handler, .sa_flags = SA_ONSTACK },
		  NULL);
	on_stack(below);
	on_stack(inside);
	pthread_create(&thread, NULL, on_stack, inside);
	pthread_join(thread, NULL);
	printf("handled %d\n", handled);
	return 0;
}
