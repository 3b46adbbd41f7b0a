/* The functions of ctrace.h: they check their arguments, and let one thread in at a time. */
#include <errno.h>
#include <pthread.h>

#include "runtime/api/outputs.h"
#include "runtime/control/setup.h"
#include "runtime/sys/kernel.h"

#define MAX_LIMIT_BYTES (16ULL << 30)

enum {
	MIN_LIMIT_BYTES = 64 << 10,
	DEFAULT_LIMIT_BYTES = 256 << 20,
};

/* The lock reports recursion: a FILE's callbacks or the program's malloc() may call us again. */
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static struct api_state state;
static size_t limit_bytes = DEFAULT_LIMIT_BYTES;
static long owner_pid;

struct caller {
	int saved_errno;
	int cancel_state;
};

static void leave_parent(void)
{
	int saved_errno = errno;

	lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
	owner_pid = kernel_call(SYS_getpid);
	state_leave_parent(&state);
	errno = saved_errno;
}

static void set_up(void)
{
	owner_pid = kernel_call(SYS_getpid);
	runtime_start(NULL, 0, NULL);
	/* The recorder has registered its fork handler by now, so that one runs first. */
	pthread_atfork(NULL, NULL, leave_parent);
}

static int lock_api(struct caller *caller)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	*caller = (struct caller){ .saved_errno = errno };
	pthread_once(&once, set_up);
	if (owner_pid != kernel_call(SYS_getpid)) {
		leave_parent();
		state.began_late |= state.is_running;
	}

	int failure = pthread_mutex_lock(&lock);

	if (!failure)
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &caller->cancel_state);
	return -failure;
}

static int unlock_api(const struct caller *caller, int result)
{
	pthread_mutex_unlock(&lock);
	pthread_setcancelstate(caller->cancel_state, NULL);
	errno = caller->saved_errno;
	return result;
}

/* Ends a running collection. On success the caller must call unlock_api(). */
static int lock_ended_profile(struct caller *caller)
{
	int failure = lock_api(caller);

	if (failure)
		return failure;
	if (state.is_running)
		state_end(&state);
	return state.collection.memory ? 0 : unlock_api(caller, -ENODATA);
}

int ctrace_start(unsigned flags)
{
	struct caller caller;
	int failure = flags & ~CTRACE_FLAG_ALL ? -EINVAL : lock_api(&caller);

	if (failure)
		return failure;
	return unlock_api(&caller,
			  state.is_running ? -EALREADY : state_start(&state, flags, limit_bytes));
}

int ctrace_end(void)
{
	struct caller caller;
	int failure = lock_api(&caller);

	if (failure)
		return failure;
	if (!state.is_running)
		return unlock_api(&caller, -EALREADY);
	state_end(&state);
	return unlock_api(&caller, 0);
}

int ctrace_set_limit(size_t bytes)
{
	struct caller caller;
	int failure =
		bytes < MIN_LIMIT_BYTES || bytes > MAX_LIMIT_BYTES ? -EINVAL : lock_api(&caller);

	if (failure)
		return failure;
	limit_bytes = bytes;
	return unlock_api(&caller, 0);
}

int ctrace_print(FILE *out)
{
	struct caller caller;
	int failure = out ? lock_ended_profile(&caller) : -EINVAL;

	return failure ? failure : unlock_api(&caller, output_tree(&state, out));
}

int ctrace_json(FILE *out)
{
	struct caller caller;
	int failure = out ? lock_ended_profile(&caller) : -EINVAL;

	return failure ? failure : unlock_api(&caller, output_forp(&state, out));
}

int ctrace_trace_event_json(const char *path)
{
	struct caller caller;
	int failure = path && *path ? lock_ended_profile(&caller) : -EINVAL;

	return failure ? failure : unlock_api(&caller, output_timeline(&state, path));
}

struct ctrace_profile *ctrace_dump(void)
{
	struct ctrace_profile *profile = NULL;
	struct caller caller;
	int failure = lock_ended_profile(&caller);

	if (!failure)
		failure = unlock_api(&caller, dump_make(&state, &profile));
	if (failure)
		errno = -failure;
	return profile;
}

void ctrace_profile_free(struct ctrace_profile *profile)
{
	dump_free(profile);
}
