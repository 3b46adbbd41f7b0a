/*
 * restart_counter start|sleep PROGRAM: makes the program's cycle counter fall back to near zero, as
 * it does when a machine wakes. That happens before the program starts, or in its third sleep.
 */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>
#include <x86intrin.h>

enum {
	RDTSC = 0x310f,
	RDTSCP = 0xf9010f,
	SYSTEM_CALL_STOP = SIGTRAP | 0x80,
};

/* The kernel corrects its own clocks, so the vDSO's reads get the true counter. */
static int is_in_vdso(pid_t pid, uintptr_t address)
{
	char path[64], line[512];
	int is_inside = 0;

	snprintf(path, sizeof path, "/proc/%d/maps", pid);

	FILE *maps = fopen(path, "r");

	while (maps && fgets(line, sizeof line, maps)) {
		char *dash;

		if (strstr(line, "[vdso]"))
			is_inside = address >= strtoul(line, &dash, 16) &&
				    address < strtoul(dash + 1, NULL, 16);
	}
	if (maps)
		fclose(maps);
	return is_inside;
}

/* Returns 0 if the fault was no read of the counter. */
static int emulate_read(pid_t pid, struct user_regs_struct *registers, uint64_t lost)
{
	long code = ptrace(PTRACE_PEEKTEXT, pid, registers->rip, 0);
	int length = (code & 0xffff) == RDTSC ? 2 : (code & 0xffffff) == RDTSCP ? 3 : 0;
	uint64_t ticks = __rdtsc() - (is_in_vdso(pid, registers->rip) ? 0 : lost);

	if (!length)
		return 0;
	registers->rax = (uint32_t)ticks;
	registers->rdx = ticks >> 32;
	registers->rip += length;
	ptrace(PTRACE_SETREGS, pid, 0, registers);
	return 1;
}

int main(int argc, char **argv)
{
	uint64_t lost = argc > 1 && strcmp(argv[1], "start") == 0 ? __rdtsc() : 0;
	int status = 0, sleep_stops = 0;
	pid_t pid = fork();

	if (pid == 0) {
		ptrace(PTRACE_TRACEME, 0, 0, 0);
		prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
		execv(argv[2], argv + 2);
		_exit(127);
	}
	while (waitpid(pid, &status, 0) == pid && WIFSTOPPED(status)) {
		struct user_regs_struct registers;
		int signal = WSTOPSIG(status);

		ptrace(PTRACE_SETOPTIONS, pid, 0, PTRACE_O_TRACESYSGOOD);
		ptrace(PTRACE_GETREGS, pid, 0, &registers);
		/* Each system call stops twice. */
		if (signal == SYSTEM_CALL_STOP && registers.orig_rax == SYS_clock_nanosleep &&
		    ++sleep_stops == 5 && !lost)
			lost = __rdtsc();
		if (signal == SYSTEM_CALL_STOP || signal == SIGTRAP ||
		    (signal == SIGSEGV && emulate_read(pid, &registers, lost)))
			signal = 0;
		ptrace(PTRACE_SYSCALL, pid, 0, signal);
	}
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
