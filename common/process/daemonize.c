#include "common/process/daemonize.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static void drop_descriptors(bool keeps_channel)
{
	closefrom(DAEMON_CHANNEL_FD + keeps_channel);
	fcntl(DAEMON_CHANNEL_FD, F_SETFD, FD_CLOEXEC);

	int null = open("/dev/null", O_RDWR);

	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (dup2(null, fd) < 0)
			close(fd);
	if (null > STDERR_FILENO)
		close(null);
}

/* No handler survives exec, so any that is installed belongs to this program, and stays. */
static void reset_signals(const int *ignored_signals)
{
	struct sigaction action;
	sigset_t none;

	for (int number = 1; number < NSIG; number++)
		if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
			signal(number, SIG_DFL);
	for (; *ignored_signals; ignored_signals++)
		signal(*ignored_signals, SIG_IGN);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

void daemonize(bool keeps_channel, const int *ignored_signals)
{
	/* This fails in a process group's leader, which keeps its group, as its parent wanted. */
	setsid();
	umask(S_IRWXG | S_IRWXO);
	drop_descriptors(keeps_channel);
	reset_signals(ignored_signals);
}
