#include "cli/record/program.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int explain_exec_failure(const char *name, int cause, struct error *error)
{
	if (cause == ENOENT && !strchr(name, '/') && access(name, X_OK) == 0)
		error_set(error, 0, "cannot run %s: it is not on PATH; did you mean ./%s?", name,
			  name);
	else
		error_set(error, cause, "cannot run %s", name);
	return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

int program_start(struct program *program, char *const *argv, char *const *environment,
		  struct error *error)
{
	struct sigaction inherited_action;
	sigset_t inherited_mask;
	int failure[2];
	int cause = 0;

	if (pipe2(failure, O_CLOEXEC)) {
		error_set(error, errno, "cannot start %s", argv[0]);
		return EXIT_RECORD_FAILED;
	}
	/* The signals of job control must stop `record` along with the program. */
	sigfillset(&program->forwarded_signals);
	sigdelset(&program->forwarded_signals, SIGTSTP);
	sigdelset(&program->forwarded_signals, SIGTTIN);
	sigdelset(&program->forwarded_signals, SIGTTOU);
	sigprocmask(SIG_BLOCK, &program->forwarded_signals, &inherited_mask);
	/* While SIGCHLD is ignored, no child can be waited for. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &inherited_action);
	program->pid = fork();
	if (program->pid == 0) {
		sigaction(SIGCHLD, &inherited_action, NULL);
		sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
		execvpe(argv[0], argv, environment);
		cause = errno;
		_exit(write(failure[1], &cause, sizeof cause) < 0);
	}
	if (program->pid < 0)
		error_set(error, errno, "cannot start %s", argv[0]);
	close(failure[1]);

	bool failed = read(failure[0], &cause, sizeof cause) == sizeof cause;

	close(failure[0]);
	if (program->pid < 0)
		return EXIT_RECORD_FAILED;
	if (!failed)
		return 0;
	waitpid(program->pid, NULL, 0);
	return explain_exec_failure(argv[0], cause, error);
}

/* The terminal signals the whole process group, so the program has received those already. */
static bool is_for_program(const struct program *program, const siginfo_t *signal)
{
	if (signal->si_code == SI_KERNEL)
		return signal->si_signo == SIGALRM ||
		       (signal->si_signo == SIGHUP && getsid(0) == getpid());
	return signal->si_code <= SI_USER && signal->si_pid != program->pid &&
	       signal->si_pid != getpid();
}

/* Forwards signals until the program ends. Returns false if none comes within `timeout`. */
static bool await_end(struct program *program, const struct timespec *timeout)
{
	siginfo_t signal;

	while (!program->has_ended &&
	       !(program->has_ended = wait4(program->pid, &program->wait_status, WNOHANG,
					    &program->usage) != 0)) {
		int number = sigtimedwait(&program->forwarded_signals, &signal, timeout);

		if (number < 0 && errno == EAGAIN)
			return false;
		if (number < 0 || !is_for_program(program, &signal))
			continue;
		if (signal.si_code == SI_QUEUE)
			sigqueue(program->pid, signal.si_signo, signal.si_value);
		else
			kill(program->pid, signal.si_signo);
	}
	return true;
}

bool program_ends_within(struct program *program, int ms)
{
	return await_end(program, &(struct timespec){ ms / 1000, ms % 1000 * 1000000L });
}

int program_wait(struct program *program)
{
	await_end(program, NULL);
	return WIFSIGNALED(program->wait_status) ? 128 + WTERMSIG(program->wait_status)
						 : WEXITSTATUS(program->wait_status);
}
