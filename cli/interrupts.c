#include "cli/interrupts.h"

#include <glib.h>
#include <signal.h>

static sigset_t held, before;

void interrupts_hold(void)
{
	const int endings[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE };

	sigemptyset(&held);
	sigprocmask(SIG_BLOCK, NULL, &before);
	for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
		struct sigaction action;

		/* Blocking an ignored signal, as under nohup, would let it become pending. */
		sigaction(endings[i], NULL, &action);
		if (action.sa_handler != SIG_IGN && !sigismember(&before, endings[i]))
			sigaddset(&held, endings[i]);
	}
	sigprocmask(SIG_BLOCK, &held, NULL);
}

bool interrupts_are_pending(void)
{
	sigset_t pending;

	sigpending(&pending);
	sigandset(&pending, &pending, &held);
	return !sigisemptyset(&pending);
}

void interrupts_release(void)
{
	sigprocmask(SIG_SETMASK, &before, NULL);
}
