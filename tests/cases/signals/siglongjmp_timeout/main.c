/* A timeout handler jumps out of a loop of tiny calls, so the jump can start at
   any instruction. Calls made after each timeout must still be seen. */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

#define TRACED __attribute__((noipa))

static sigjmp_buf deadline;
static volatile unsigned guesses;
static int timeouts;

static void on_alarm(int sig)
{
	siglongjmp(deadline, sig);
}

TRACED void guess(void)
{
	guesses++;
}
TRACED void note_timeout(void)
{
	timeouts++;
}

TRACED void search_until_timeout(void)
{
	static const struct itimerval once = { .it_value = { .tv_usec = 300 } };
	if (sigsetjmp(deadline, 1)) {
		note_timeout();
		return;
	}
	setitimer(ITIMER_REAL, &once, NULL);
	for (;;)
		guess();
}

TRACED int main(void)
{
	struct sigaction action = { .sa_handler = on_alarm };
	sigaction(SIGALRM, &action, NULL);
	for (int i = 0; i < 50; i++)
		search_until_timeout();
	printf("timeouts %d\n", timeouts);
	return 0;
}
