#include "runtime/sys/sandbox.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

bool sandbox_kills_for(long number)
{
	if (prctl(PR_GET_SECCOMP) == 0)
		return false;

	/* Without flags it is a fork that sends no SIGCHLD. */
	long child = syscall(SYS_clone, 0, 0, 0, 0, 0);
	int status = -1;

	if (child == 0) {
		prctl(PR_SET_DUMPABLE, 0);
		syscall(number, 0, 0, 0, 0, 0, 0);
		_exit(0);
	}
	while (child > 0 && waitpid((pid_t)child, &status, __WALL) < 0 && errno == EINTR)
		continue;
	return status != 0;
}
