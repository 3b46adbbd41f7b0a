#include "helpers/supervisor/child.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

bool child_fork(struct child *child, int death_signal)
{
	pid_t pid = fork();

	if (pid < 0) {
		*child = (struct child){ .ended = true, .status = -1 };
		return false;
	}
	*child = (struct child){ .pid = pid };
	setpgid(pid, 0);
	if (pid == 0) {
		signal(SIGTERM, SIG_DFL);
		prctl(PR_SET_PDEATHSIG, death_signal);
	}
	return pid == 0;
}

bool child_ended(struct child *child, int ms)
{
	for (; child->pid && !child->ended; poll(NULL, 0, 1)) {
		siginfo_t info = { 0 };

		waitid(P_PID, child->pid, &info, WEXITED | WNOHANG | WNOWAIT);
		child->ended = info.si_pid != 0;
		child->status = info.si_status;
		if (child->ended || ms-- <= 0)
			break;
	}
	return child->ended || !child->pid;
}

void child_kill(struct child *child)
{
	if (!child->pid)
		return;
	kill(-child->pid, SIGKILL);
	while (waitpid(-child->pid, NULL, 0) > 0)
		continue;
	child->pid = 0;
}
