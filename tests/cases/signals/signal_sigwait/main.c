/* The program blocks signals and collects them itself. Any hidden thread that
   leaves them unblocked would receive one and end the process. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))

TRACED int post(int sig)
{
	return kill(getpid(), sig) == 0;
}

TRACED int collect(const sigset_t *set)
{
	int sig = 0;
	sigwait(set, &sig);
	return sig;
}

TRACED int main(void)
{
	const int signals[] = { SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGPIPE, SIGRTMIN };
	int matched = 0;
	sigset_t set;
	sigemptyset(&set);
	for (int i = 0; i < 6; i++)
		sigaddset(&set, signals[i]);
	sigprocmask(SIG_BLOCK, &set, NULL);
	for (int i = 0; i < 6; i++)
		if (post(signals[i]))
			matched += collect(&set) == signals[i];
	printf("matched %d\n", matched);
	return 0;
}
