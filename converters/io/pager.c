#include "converters/io/pager.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	SIGNAL_STATUS = 128 /* the shell adds it to a signal's number */
};

static const int endings[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
static pid_t pager;
static int pager_input = -1;

const char *pager_command(void)
{
	const char *command = getenv("CTRACE_PAGER") ?: getenv("PAGER");

	if (command)
		return *command && strcmp(command, "cat") != 0 ? command : NULL;

	g_autofree char *less = g_find_program_in_path("less");

	return less && strcmp(getenv("TERM") ?: "dumb", "dumb") != 0 ? "less" : NULL;
}

/* The shell's prompt must not return while the pager still has the terminal. */
static void wait_and_die(int signal_number)
{
	close(pager_input);
	while (waitpid(pager, NULL, 0) < 0 && errno == EINTR)
		continue;
	signal(signal_number, SIG_DFL);
	raise(signal_number);
}

static void handle_endings(sighandler_t handler)
{
	for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
		if (signal(endings[i], handler) == SIG_IGN)
			signal(endings[i], SIG_IGN);
}

int pager_start(const char *command)
{
	/* less then shows colours, leaves its text on the screen, and exits if that is all. */
	g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LESS", "FRX", FALSE);
	/* Ctrl-C is for the pager, and must not end the shell that we wait for. */
	g_autofree char *script = g_strconcat("trap : INT QUIT; ", command, NULL);
	posix_spawn_file_actions_t actions;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return -1;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);

	int failure = posix_spawn(&pager, "/bin/sh", &actions, NULL,
				  (char *[]){ "sh", "-c", script, NULL }, environment);

	posix_spawn_file_actions_destroy(&actions);
	close(ends[0]);
	if (failure) {
		close(ends[1]);
		errno = failure;
		return -1;
	}
	pager_input = ends[1];
	signal(SIGPIPE, SIG_IGN); /* quitting the pager early is no failure */
	handle_endings(wait_and_die);
	return pager_input;
}

bool pager_wait(void)
{
	int status = 0;

	pager_input = -1;
	while (waitpid(pager, &status, 0) < 0 && errno == EINTR)
		continue;
	handle_endings(SIG_DFL);
	return !WIFEXITED(status) || !WEXITSTATUS(status) || WEXITSTATUS(status) > SIGNAL_STATUS;
}
