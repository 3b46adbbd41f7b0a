/*
 * A daemon closes every descriptor and opens its own under the same numbers. LTTng-UST would then
 * write to those, close them, or abort. Its remedy, liblttng-ust-fd, has to be preloaded.
 *
 * But it reports each descriptor to a tracker in another library, and uses the number that the
 * tracker returns. This library comes first in the search, and so takes the tracker's place:
 *
 * - Descriptors move to high numbers, which the program does not reach when it starts afresh.
 * - A number that the program has closed gets a stand-in, for LTTng-UST to close in its turn.
 * - A guard thread notices the closing and shuts the daemon's socket down, on which the listener
 *   would else sleep on. The listener then connects again, and gets new descriptors.
 *
 * A program that links LTTng-UST itself keeps the real tracker, and none of this runs.
 */
#include "runtime/lttng/fd_tracker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/close_range.h>
#include <stdatomic.h>

#include "common/format/clock.h"
#include "runtime/lttng/app.h"
#include "runtime/lttng/call_events.h"
#include "runtime/sys/kernel.h"
#include "runtime/sys/monotonic.h"

#define EXPORTED __attribute__((visibility("default")))

enum {
	MAX_DESCRIPTORS = 8192, /* two for each processor and channel */
	MAX_GUARDS = 4,         /* one for each daemon */
	/* The kernel's table grows to the highest number, and fork() copies it. */
	HIGHEST_BASE = 1536,
	SETTLE_MS = 5,
	RECONNECT_MS = 3000,
};

struct guard {
	_Atomic int tripwire; /* a pipe's end among the program's descriptors; 0 if unused */
	int other_end;
	int socket;
	bool lost_socket; /* a program that closes one by one gets there before the tripwire */
	pid_t pid;
	ino_t tripwire_inode;
	uint64_t connected_ns;
	pthread_t listener;
	sem_t started;
};

volatile int descriptors_were_in_use;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static __thread unsigned lock_depth __attribute__((tls_model("initial-exec")));
static int cancel_state;
static struct pollfd tracked[MAX_DESCRIPTORS];
static unsigned tracked_count;
static struct guard guards[MAX_GUARDS];
static _Atomic unsigned connections;
static _Atomic unsigned connections_at_closing;
static _Atomic uint64_t reconnect_deadline_ns; /* 0 unless the program has closed them */

static int move_up(int fd)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	rlim_t base = limit.rlim_cur / 4 * 3;

	for (base = base < HIGHEST_BASE ? base : HIGHEST_BASE; base > STDERR_FILENO; base /= 2) {
		int moved = fcntl(fd, F_DUPFD_CLOEXEC, (int)base);

		if (moved >= 0) {
			close(fd);
			return moved;
		}
	}
	return fd;
}

static void replace_closed(void)
{
	if (poll(tracked, tracked_count, 0) <= 0)
		return;
	int stand_in = eventfd(0, EFD_CLOEXEC);
	bool keep = false;

	for (unsigned i = 0; stand_in >= 0 && i < tracked_count; i++) {
		if (!(tracked[i].revents & POLLNVAL))
			continue;
		for (struct guard *guard = guards; guard < guards + MAX_GUARDS; guard++)
			guard->lost_socket |= guard->socket == tracked[i].fd;
		if (tracked[i].fd == stand_in) {
			keep = true;
			continue;
		}
		int copy = fcntl(stand_in, F_DUPFD_CLOEXEC, tracked[i].fd);

		if (copy >= 0 && copy != tracked[i].fd)
			close(copy);
	}
	if (stand_in >= 0 && !keep)
		close(stand_in);
}

/* A probe or the listener may see it first. The tripwire changes last, for other probes' sake. */
static void note_closing(struct guard *guard, int tripwire)
{
	connections_at_closing = connections;
	reconnect_deadline_ns = monotonic_ns() + RECONNECT_MS * 1000000ULL;
	atomic_compare_exchange_strong(&guard->tripwire, &tripwire, -1);
}

static bool keep_only(unsigned a, unsigned b)
{
	unsigned low = a < b ? a : b;
	unsigned high = a < b ? b : a;

	if (syscall(SYS_close_range, high + 1, ~0U, CLOSE_RANGE_UNSHARE) != 0)
		return false;
	if (low > 0)
		syscall(SYS_close_range, 0, low - 1, 0);
	if (high - low > 1)
		syscall(SYS_close_range, low + 1, high - 1, 0);
	return true;
}

/* LTTng names a process's trace by the second in which it connected, and would overwrite it. */
static void await_next_second(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	/* The daemon reads a coarse clock, which lags. */
	struct timespec next = { .tv_sec = now.tv_sec + 1, .tv_nsec = 20000000 };

	clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &next, NULL);
}

static void *stand_guard(void *argument)
{
	struct guard *guard = argument;
	struct pollfd other_end = { .fd = guard->other_end, .events = POLLIN };
	int socket = guard->socket;

	bool has_own_table = keep_only(other_end.fd, socket);

	sem_post(&guard->started);
	if (!has_own_table)
		return NULL;
	while (poll(&other_end, 1, -1) < 0 && errno == EINTR)
		;
	if (other_end.revents & POLLIN)
		return NULL;      /* dismissed */
	poll(NULL, 0, SETTLE_MS); /* the program may be closing them one by one */
	/*
	 * The daemon takes this for our exit. Its closing with a byte unread resets the connection,
	 * and the listener tries again at once; after an orderly end it would wait for a new
	 * daemon.
	 */
	send(socket, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
	shutdown(socket, SHUT_WR);
	return NULL;
}

/* A listener's first socket is the one that it sleeps on. */
static void post_guard(int socket)
{
	struct guard *guard = NULL;
	struct stat status;
	pthread_t thread;
	int ends[2];

	for (struct guard *g = guards; g < guards + MAX_GUARDS; g++) {
		if (!g->tripwire)
			guard = g;
		else if (pthread_equal(g->listener, pthread_self()))
			return;
	}
	if (!guard || pipe2(ends, O_CLOEXEC) != 0)
		return;
	fstat(ends[1], &status);
	guard->tripwire_inode = status.st_ino;
	guard->other_end = move_up(ends[0]);
	guard->socket = socket;
	guard->lost_socket = false;
	guard->listener = pthread_self();
	guard->pid = getpid();
	guard->connected_ns = monotonic_ns();
	guard->tripwire = move_up(ends[1]);
	sem_init(&guard->started, 0, 0);
	if (pthread_create(&thread, NULL, stand_guard, guard) == 0) {
		pthread_setname_np(thread, "ctrace-guard");
		pthread_detach(thread);
		while (sem_wait(&guard->started) != 0)
			;
	}
	close(guard->other_end);
	connections++;
}

static void dismiss_guard(struct guard *guard)
{
	int tripwire = guard->tripwire;
	struct stat status;
	bool is_intact = fstat(tripwire, &status) == 0 && status.st_ino == guard->tripwire_inode;
	/* A forked child has a copy of the tripwire, but the guard is its parent's. */
	bool is_ours = guard->pid == getpid();
	bool was_closed = is_ours && (!is_intact || guard->lost_socket);

	if (was_closed && tripwire > 0)
		note_closing(guard, tripwire);
	if (!is_ours)
		reconnect_deadline_ns = 0;
	guard->tripwire = 0;
	if (is_intact && is_ours)
		(void)!write(tripwire, "", 1);
	if (is_intact)
		close(tripwire);
	if (was_closed && descriptors_were_in_use &&
	    monotonic_ns() - guard->connected_ns < 2ULL * NS_PER_SECOND)
		await_next_second();
}

void descriptors_await(void)
{
	for (struct guard *guard = guards; guard < guards + MAX_GUARDS; guard++) {
		int tripwire = guard->tripwire;

		if (tripwire > 0 && kernel_call(SYS_fcntl, tripwire, F_GETFD) < 0 &&
		    guard->pid == getpid() && guard->tripwire == tripwire)
			note_closing(guard, tripwire);
	}
	while (reconnect_deadline_ns) {
		bool connected = connections != connections_at_closing && events_are_enabled();

		if (connected || !descriptors_were_in_use || monotonic_ns() > reconnect_deadline_ns)
			reconnect_deadline_ns = 0;
		/* Also after connecting: the events are enabled one after another. */
		kernel_poll(NULL, connected ? SETTLE_MS : 1);
	}
	descriptors_were_in_use = events_are_enabled();
}

/* LTTng-UST holds this lock around each opening and closing, and across fork(). */
EXPORTED void lttng_ust_lock_fd_tracker(void)
{
	if (lock_depth++)
		return;
	int state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	pthread_mutex_lock(&lock);
	cancel_state = state;
	replace_closed();
}

EXPORTED void lttng_ust_unlock_fd_tracker(void)
{
	if (--lock_depth)
		return;
	int state = cancel_state;

	pthread_mutex_unlock(&lock);
	pthread_setcancelstate(state, NULL);
}

EXPORTED int lttng_ust_add_fd_to_tracker(int fd)
{
	struct stat status;

	if (tracked_count == MAX_DESCRIPTORS)
		return -EMFILE;
	fd = move_up(fd);
	tracked[tracked_count++].fd = fd;
	if (fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode)) {
		host_works_for_lttng = 1;
		post_guard(fd);
	}
	return fd;
}

EXPORTED void lttng_ust_delete_fd_from_tracker(int fd)
{
	for (unsigned i = 0; i < tracked_count; i++)
		if (tracked[i].fd == fd)
			tracked[i--] = tracked[--tracked_count];
	for (struct guard *guard = guards; guard < guards + MAX_GUARDS; guard++)
		if (guard->tripwire && guard->socket == fd)
			dismiss_guard(guard);
}
