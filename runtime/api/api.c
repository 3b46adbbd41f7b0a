/* The functions of ctrace.h: they check their arguments, and let one thread in at a time. */
#include <errno.h>
#include <pthread.h>

#include "runtime/api/dump.h"
#include "runtime/api/outputs.h"
#include "runtime/control/start.h"
#include "runtime/sys/kernel.h"

#define MAX_LIMIT_BYTES (16ULL << 30)

enum {
	MIN_LIMIT_BYTES = 64 << 10,
	DEFAULT_LIMIT_BYTES = 256 << 20,
};

/* A stream's own functions, or the program's malloc(), may call us again. */
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static struct session session;
static size_t limit_bytes = DEFAULT_LIMIT_BYTES;
static long owner_pid;

struct visit {
	int saved_errno;
	int cancel_state;
};

static void leave_parent(void)
{
	int saved_errno = errno;

	lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
	owner_pid = kernel_call(SYS_getpid);
	session_leave_parent(&session);
	errno = saved_errno;
}

static void set_up(void)
{
	owner_pid = kernel_call(SYS_getpid);
	runtime_start(0, NULL);
	/* After the recorder's own handler. */
	pthread_atfork(NULL, NULL, leave_parent);
}

static int arrive(struct visit *visit)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	*visit = (struct visit){ .saved_errno = errno };
	pthread_once(&once, set_up);
	if (owner_pid != kernel_call(SYS_getpid)) {
		leave_parent();
		session.began_late |= session.is_running;
	}

	int failure = pthread_mutex_lock(&lock);

	if (!failure)
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &visit->cancel_state);
	return -failure;
}

static int depart(const struct visit *visit, int result)
{
	pthread_mutex_unlock(&lock);
	pthread_setcancelstate(visit->cancel_state, NULL);
	errno = visit->saved_errno;
	return result;
}

/* On success the caller departs. */
static int arrive_at_profile(struct visit *visit)
{
	int failure = arrive(visit);

	if (failure)
		return failure;
	if (session.is_running)
		session_end(&session);
	return session.collection.memory ? 0 : depart(visit, -ENODATA);
}

int ctrace_start(unsigned flags)
{
	struct visit visit;
	int failure = flags & ~CTRACE_FLAG_ALL ? -EINVAL : arrive(&visit);

	if (failure)
		return failure;
	return depart(&visit,
		      session.is_running ? -EALREADY : session_start(&session, flags, limit_bytes));
}

int ctrace_end(void)
{
	struct visit visit;
	int failure = arrive(&visit);

	if (failure)
		return failure;
	if (!session.is_running)
		return depart(&visit, -EALREADY);
	session_end(&session);
	return depart(&visit, 0);
}

int ctrace_set_limit(size_t bytes)
{
	struct visit visit;
	int failure = bytes < MIN_LIMIT_BYTES || bytes > MAX_LIMIT_BYTES ? -EINVAL : arrive(&visit);

	if (failure)
		return failure;
	limit_bytes = bytes;
	return depart(&visit, 0);
}

int ctrace_print(FILE *out)
{
	struct visit visit;
	int failure = out ? arrive_at_profile(&visit) : -EINVAL;

	return failure ? failure : depart(&visit, output_tree(&session, out));
}

int ctrace_json(FILE *out)
{
	struct visit visit;
	int failure = out ? arrive_at_profile(&visit) : -EINVAL;

	return failure ? failure : depart(&visit, output_forp(&session, out));
}

int ctrace_trace_event_json(const char *path)
{
	struct visit visit;
	int failure = path && *path ? arrive_at_profile(&visit) : -EINVAL;

	return failure ? failure : depart(&visit, output_timeline(&session, path));
}

struct ctrace_profile *ctrace_dump(void)
{
	struct ctrace_profile *profile = NULL;
	struct visit visit;
	int failure = arrive_at_profile(&visit);

	if (!failure)
		failure = depart(&visit, dump_make(&session, &profile));
	if (failure)
		errno = -failure;
	return profile;
}

void ctrace_profile_free(struct ctrace_profile *profile)
{
	dump_free(profile);
}
