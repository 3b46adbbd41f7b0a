#include "runtime/sys/libc_call.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

#include "runtime/sys/kernel.h"

enum {
	CANCEL_SIGNAL = __SIGRTMIN
};

static __thread struct asynchronous {
	bool is_held;
	int state;
} asynchronous __attribute__((tls_model("initial-exec")));

struct held_call {
	void (*run)(void *);
	void *argument;
};

void libc_call(void (*run)(void *), void *argument)
{
	int saved_errno = errno;

	machine_run_keeping_vectors(argument, run);
	errno = saved_errno;
}

/* Returns the state to go back to after the call. */
static int hold(void)
{
	int type, state;

	pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &type);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	if (type == PTHREAD_CANCEL_DEFERRED)
		return state;
	asynchronous = (struct asynchronous){ true, state };
	/* A pending cancellation signal is harmless now, and glibc's write() would wait for it. */
	signals_restore(~(UINT64_C(1) << (CANCEL_SIGNAL - 1)));
	return PTHREAD_CANCEL_DISABLE;
}

static void run_held(void *argument)
{
	const struct held_call *call = argument;
	int state = hold();

	call->run(call->argument);
	pthread_setcancelstate(state, NULL);
}

void cancellation_hold_for(void (*run)(void *), void *argument)
{
	libc_call(run_held, &(struct held_call){ run, argument });
}

/* In the other order, glibc 2.36 would not make the thread's result PTHREAD_CANCELED. */
static void release_asynchronous(void *unused)
{
	(void)unused;
	asynchronous.is_held = false;
	pthread_setcancelstate(asynchronous.state, NULL);
	pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
}

void cancellation_end_probe(void)
{
	if (asynchronous.is_held)
		libc_call(release_asynchronous, NULL);
}
