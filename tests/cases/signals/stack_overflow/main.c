/* Runaway recursion hits the guard page, possibly inside a probe. The thread
   recovers from a handler on an alternate stack and keeps working. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

#define TRACED __attribute__((noipa))

static sigjmp_buf landing;
static char spare_stack[1 << 16];
static int overflows;

static void on_overflow(int sig)
{
	siglongjmp(landing, sig);
}

TRACED long runaway(long depth)
{
	volatile long frame[32] = { depth };
	long below = depth < 1000000 ? runaway(depth + 1) : 0;
	return below + frame[0];
}

TRACED void note_overflow(void)
{
	overflows++;
}

TRACED void evaluate(void)
{
	if (sigsetjmp(landing, 1))
		note_overflow();
	else
		runaway(0);
}

TRACED void *interpreter(void *arg)
{
	stack_t spare = { .ss_sp = spare_stack, .ss_size = sizeof spare_stack };
	sigaltstack(&spare, NULL);
	for (int i = 0; i < 3; i++)
		evaluate();
	return arg;
}

TRACED int main(void)
{
	struct sigaction action = { .sa_handler = on_overflow, .sa_flags = SA_ONSTACK };
	pthread_attr_t attr;
	pthread_t thread;
	sigaction(SIGSEGV, &action, NULL);
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 128 << 10);
	pthread_attr_setguardsize(&attr, 64 << 10);
	if (pthread_create(&thread, &attr, interpreter, NULL))
		return 1;
	pthread_join(thread, NULL);
	printf("overflows %d\n", overflows);
	return 0;
}
