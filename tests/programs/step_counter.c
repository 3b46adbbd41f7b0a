/*
 * step_counter PROGRAM: prints how many instructions an x86-64 program runs from each `int3` to the
 * next, for ROUNDS rounds. Then the program runs on at full speed.
 *
 * It single-steps the program, and hides two effects of that which would change a probe's path.
 * Every stop would abort a restartable sequence, and the long time between two reads of the cycle
 * counter would need a long record.
 */
#include <err.h>
#include <linux/rseq.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>
#include <x86intrin.h>

enum {
	ROUNDS = 15,
	MAX_STEPS = 100000, /* in one round */
	INT3 = 0xcc,
	RDTSC = 0x310f,
};

struct tracee {
	pid_t pid;
	struct user_regs_struct registers;
	uintptr_t rseq_cs; /* the address of that field, or 0 without restartable sequences */
	uint64_t ticks;    /* what the program sees of the cycle counter: one tick for each step */
};

/* Returns the wait status. Signals other than the tracer's own go to the program. */
static int resume(pid_t pid, enum __ptrace_request how)
{
	for (int status, signal = 0;; signal = WSTOPSIG(status)) {
		if (ptrace(how, pid, 0, signal) < 0 || waitpid(pid, &status, 0) != pid)
			err(1, "cannot resume the program");
		if (!WIFSTOPPED(status) || WSTOPSIG(status) == SIGTRAP)
			return status;
	}
}

static void run_to_trap(struct tracee *tracee, enum __ptrace_request how)
{
	if (!WIFSTOPPED(resume(tracee->pid, how)))
		errx(1, "the program ended before round %d did", ROUNDS);
	ptrace(PTRACE_GETREGS, tracee->pid, 0, &tracee->registers);
}

/* Runs up to the next int3, and skips it. */
static long count_round(struct tracee *tracee)
{
	struct user_regs_struct *registers = &tracee->registers;

	for (long steps = 0; steps < MAX_STEPS; steps++, tracee->ticks++) {
		long code = ptrace(PTRACE_PEEKTEXT, tracee->pid, registers->rip, 0);

		if ((code & 0xff) == INT3) {
			registers->rip++;
			ptrace(PTRACE_SETREGS, tracee->pid, 0, registers);
			return steps;
		}
		if (tracee->rseq_cs)
			ptrace(PTRACE_POKEDATA, tracee->pid, tracee->rseq_cs, 0);
		run_to_trap(tracee, PTRACE_SINGLESTEP);
		if ((code & 0xffff) == RDTSC) {
			registers->rax = (uint32_t)tracee->ticks;
			registers->rdx = tracee->ticks >> 32;
			ptrace(PTRACE_SETREGS, tracee->pid, 0, registers);
		}
	}
	errx(1, "a round takes more than %d instructions", MAX_STEPS);
}

int main(int argc, char **argv)
{
	struct __ptrace_rseq_configuration rseq = { 0 };
	struct tracee tracee = { .pid = argc > 1 ? fork() : -1 };
	int status;

	if (tracee.pid == 0) {
		if (ptrace(PTRACE_TRACEME, 0, 0, 0) == 0)
			execvp(argv[1], argv + 1);
		err(127, "cannot trace %s", argv[1]);
	}
	if (tracee.pid < 0 || waitpid(tracee.pid, &status, 0) < 0 || !WIFSTOPPED(status))
		errx(1, "cannot start the program");
	ptrace(PTRACE_SETOPTIONS, tracee.pid, 0, PTRACE_O_EXITKILL);
	run_to_trap(&tracee, PTRACE_CONT);
	ptrace(PTRACE_GET_RSEQ_CONFIGURATION, tracee.pid, sizeof rseq, &rseq);
	if (rseq.rseq_abi_pointer)
		tracee.rseq_cs = rseq.rseq_abi_pointer + offsetof(struct rseq, rseq_cs);
	tracee.ticks = __rdtsc();
	for (int round = 0; round < ROUNDS; round++)
		printf("%ld\n", count_round(&tracee));
	do
		status = resume(tracee.pid, PTRACE_CONT);
	while (WIFSTOPPED(status));
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
