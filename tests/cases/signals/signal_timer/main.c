/* A fast interval timer interrupts a loop of tiny calls, so its handler often
   starts in the middle of a probe. The program prints its own call counts. */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/time.h>

#define TRACED __attribute__((noipa))

enum {
	WANTED = 300
};

static atomic_long alarms, samples;
static long steps;

TRACED void take_sample(void)
{
	samples++;
}
TRACED void step(void)
{
	steps++;
}

TRACED void on_alarm(int sig)
{
	(void)sig;
	take_sample();
	take_sample();
	if (++alarms == WANTED)
		setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
}

TRACED int main(void)
{
	struct sigaction action = { .sa_handler = on_alarm, .sa_flags = SA_RESTART };
	struct itimerval fast = { { 0, 100 }, { 0, 100 } };
	sigaction(SIGALRM, &action, NULL);
	setitimer(ITIMER_REAL, &fast, NULL);
	while (alarms < WANTED)
		step();
	signal(SIGALRM, SIG_IGN);
	printf("calls on_alarm %ld\n", (long)alarms);
	printf("calls take_sample %ld\n", (long)samples);
	printf("calls step %ld\n", steps);
	return samples != 2 * alarms;
}
