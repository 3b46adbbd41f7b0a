#include "runtime/sys/detached.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "common/process/daemonize.h"
#include "runtime/sys/kernel.h"

static void become(const char *const *arguments, const char *const *variables, int line)
{
	if (line >= 0) {
		kernel_call(SYS_dup3, line, DAEMON_CHANNEL_FD, 0);
		kernel_call(SYS_fcntl, DAEMON_CHANNEL_FD, F_SETFD, 0);
	}
	signals_restore(0);
	kernel_call(SYS_execve, arguments[0], arguments, variables);
}

static bool adopts_orphans(void)
{
	int is_subreaper = 0;

	kernel_call(SYS_prctl, PR_GET_CHILD_SUBREAPER, &is_subreaper);
	return is_subreaper || kernel_call(SYS_getpid) == 1;
}

/* The program would adopt the helper, and might wait for it. wait() does not see this process. */
static void stay_parent(long helper)
{
	kernel_call(SYS_close_range, 0, UINT32_MAX, 0);
	kernel_call(SYS_wait4, helper, NULL, 0);
}

/* The helper becomes a grandchild, through a child whose exit sends no signal. */
long detached_start(const char *const *arguments, const char *const *variables, int line,
		    void *held, size_t held_bytes)
{
	/* A signal to the process group must not run the program's handler in the child. */
	uint64_t mask = signals_mask();
	bool adopts = adopts_orphans();
	int status = 0;

	kernel_call(SYS_madvise, held, held_bytes, MADV_DONTFORK);

	long child = kernel_call(SYS_clone, 0);

	if (child == 0) {
		kernel_call(SYS_setsid);
		child = kernel_call(SYS_clone, SIGCHLD);
		if (child == 0)
			become(arguments, variables, line);
		else if (child > 0 && adopts)
			stay_parent(child);
		kernel_call(SYS_exit_group, child < 0 ? -child : 0);
	}
	kernel_call(SYS_madvise, held, held_bytes, MADV_DOFORK);
	while (child > 0 && !adopts && kernel_call(SYS_wait4, child, &status, __WALL) == -EINTR)
		continue;
	signals_restore(mask);
	return child < 0 ? child : -WEXITSTATUS(status);
}
