#include "runtime/detached.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>

#include "runtime/kernel.h"

static uint64_t set_signal_mask(uint64_t mask)
{
	uint64_t before = 0;

	kernel_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &before, sizeof mask);
	return before;
}

static void become(const char *const *arguments, const char *const *variables, int line)
{
	if (line >= 0) {
		kernel_call(SYS_dup3, line, DETACHED_LINE, 0);
		kernel_call(SYS_fcntl, DETACHED_LINE, F_SETFD, 0);
	}
	set_signal_mask(0);
	kernel_call(SYS_execve, arguments[0], arguments, variables);
}

/* As a grandchild, by a child that ends with no signal. */
long detached_start(const char *const *arguments, const char *const *variables, int line)
{
	/* A signal to the process group must not run the program's handler in the child. */
	uint64_t mask = set_signal_mask(UINT64_MAX);
	long child = kernel_call(SYS_clone, 0);
	int status = 0;

	if (child == 0) {
		kernel_call(SYS_setsid);
		child = kernel_call(SYS_clone, SIGCHLD);
		if (child == 0)
			become(arguments, variables, line);
		kernel_call(SYS_exit_group, child < 0 ? -child : 0);
	}
	while (child > 0 && kernel_call(SYS_wait4, child, &status, __WALL) == -EINTR)
		continue;
	set_signal_mask(mask);
	return child < 0 ? child : -WEXITSTATUS(status);
}
