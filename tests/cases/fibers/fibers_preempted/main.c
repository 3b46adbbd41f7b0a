/* A timer's handler switches fibers, so a probe may be left half done while others run. */
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <ucontext.h>

#define TRACED __attribute__((noipa))

enum {
	FIBERS = 3,
	STACK_BYTES = 1 << 17,
	SWITCHES = 300,
	MOST_CALLS = 20000
};

static ucontext_t home, fibers[FIBERS];
static char stacks[FIBERS][STACK_BYTES];
static long leaves[FIBERS];
static volatile int current, switches;

TRACED void leaf(long *count)
{
	++*count;
}

TRACED int branch(long *count)
{
	leaf(count);
	return 1;
}

__attribute__((no_instrument_function)) static void set_timer_blocked(int how)
{
	sigset_t timer;

	sigemptyset(&timer);
	sigaddset(&timer, SIGALRM);
	sigprocmask(how, &timer, NULL);
}

TRACED void spin(void)
{
	long *count = &leaves[current];

	set_timer_blocked(SIG_UNBLOCK);
	while (switches < SWITCHES && *count < MOST_CALLS)
		branch(count);
	set_timer_blocked(SIG_BLOCK);
	switches = SWITCHES;
}

TRACED void preempt(int signal)
{
	int from = current;

	(void)signal;
	if (switches == SWITCHES)
		return;
	switches++;
	current = (from + 1) % FIBERS;
	swapcontext(&fibers[from], &fibers[current]);
}

TRACED int main(void)
{
	long total = 0;

	set_timer_blocked(SIG_BLOCK);
	signal(SIGALRM, preempt);
	for (int i = 0; i < FIBERS; i++) {
		getcontext(&fibers[i]);
		fibers[i].uc_stack = (stack_t){ .ss_sp = stacks[i], .ss_size = STACK_BYTES };
		fibers[i].uc_link = &home;
		makecontext(&fibers[i], spin, 0);
	}
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 150 }, { 0, 150 } }, NULL);
	/* Each fiber in turn runs to its end, beginning with the one that ran last. */
	for (int i = 0; i < FIBERS; i++) {
		swapcontext(&home, &fibers[current]);
		current = (current + 1) % FIBERS;
	}
	for (int i = 0; i < FIBERS; i++)
		total += leaves[i];
	printf("calls leaf %ld\ncalls branch>leaf %ld\ncalls spin>branch %ld\n", total, total, total);
	return 0;
}
