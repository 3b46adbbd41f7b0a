/*
 * A program that daemonizes closes every file descriptor, and opens its own under the same numbers.
 * LTTng-UST would then write to those, close them, or abort. LTTng's remedy, liblttng-ust-fd, has
 * to be preloaded.
 *
 * But LTTng-UST reports each descriptor to a tracker in another library, and uses the number that
 * the tracker returns. The loader searches our library first, so this file replaces that tracker:
 *
 * - Descriptors move to high numbers, which the program does not reach when it opens new ones.
 * - A number that the program has closed gets a placeholder, for LTTng-UST to close later.
 * - A guard thread notices that the program has closed the sentinel descriptor. It shuts down the
 *   session daemon's socket, on which LTTng-UST's listener thread would otherwise sleep for ever.
 *   The listener then reconnects, and gets new descriptors.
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

#define TRACKER_API __attribute__((visibility("default")))

enum {
	MAX_DESCRIPTORS = 8192, /* two for each processor and channel */
	MAX_GUARDS = 4,         /* one for each daemon */
	/* The kernel's table grows to the highest number, and fork() copies it. */
	HIGHEST_BASE = 1536,
	SETTLE_MS = 5,
	RECONNECT_MS = 3000,
};

struct socket_guard {
	_Atomic int sentinel_fd; /* a pipe's write end; 0 if unused, -1 once it is closed */
	int read_end;
	int socket;
	bool lost_socket; /* the program has closed the socket, but maybe not yet the sentinel */
	pid_t pid;
	ino_t sentinel_inode;
	uint64_t connected_ns;
	pthread_t listener;
	sem_t started;
};

volatile int fd_tracker_was_enabled;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static __thread unsigned lock_depth __attribute__((tls_model("initial-exec")));
static int cancel_state;
static struct pollfd tracked[MAX_DESCRIPTORS];
static unsigned tracked_count;
static struct socket_guard guards[MAX_GUARDS];
static _Atomic unsigned connections;
static _Atomic unsigned connections_at_closing;
static _Atomic unsigned epoch_at_closing;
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
	int placeholder = eventfd(0, EFD_CLOEXEC);
	bool keep = false;

	for (unsigned i = 0; placeholder >= 0 && i < tracked_count; i++) {
		if (!(tracked[i].revents & POLLNVAL))
			continue;
		for (struct socket_guard *guard = guards; guard < guards + MAX_GUARDS; guard++)
			guard->lost_socket |= guard->socket == tracked[i].fd;
		if (tracked[i].fd == placeholder) {
			keep = true;
			continue;
		}
		int copy = fcntl(placeholder, F_DUPFD_CLOEXEC, tracked[i].fd);

		if (copy >= 0 && copy != tracked[i].fd)
			close(copy);
	}
	if (placeholder >= 0 && !keep)
		close(placeholder);
}

/*
 * The guard, a probe or the listener may notice first. The sentinel changes last, so that other
 * probes that see the change also see the deadline.
 */
static void note_closing(struct socket_guard *guard, int sentinel_fd)
{
	connections_at_closing = connections;
	epoch_at_closing = app.session_epoch;
	reconnect_deadline_ns = monotonic_ns() + RECONNECT_MS * 1000000ULL;
	atomic_compare_exchange_strong(&guard->sentinel_fd, &sentinel_fd, -1);
}

/* Gives this thread a descriptor table of its own, with only these two. */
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

static void *run_guard(void *argument)
{
	struct socket_guard *guard = argument;
	struct pollfd read_end = { .fd = guard->read_end, .events = POLLIN };
	int socket = guard->socket, sentinel_fd = guard->sentinel_fd;
	bool has_own_table = keep_only(read_end.fd, socket);

	sem_post(&guard->started);
	if (!has_own_table)
		return NULL;
	while (poll(&read_end, 1, -1) < 0 && errno == EINTR)
		;
	if (read_end.revents & POLLIN)
		return NULL; /* from stop_guard() */
	/* Until the shutdown, events still reach their buffers. */
	if (guard->sentinel_fd == sentinel_fd)
		note_closing(guard, sentinel_fd);
	poll(NULL, 0, SETTLE_MS); /* the program may be closing them one by one */
	/*
	 * The session daemon takes this for our exit. It closes the socket with a byte unread,
	 * which resets the connection, so the listener reconnects at once. After an orderly close,
	 * the listener would wait for a new daemon.
	 */
	send(socket, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
	shutdown(socket, SHUT_WR);
	return NULL;
}

/* A listener's first socket is the one that it sleeps on. */
static void start_guard(int socket)
{
	struct socket_guard *guard = NULL;
	struct stat status;
	pthread_t thread;
	int ends[2];

	for (struct socket_guard *g = guards; g < guards + MAX_GUARDS; g++) {
		if (!g->sentinel_fd)
			guard = g;
		else if (pthread_equal(g->listener, pthread_self()))
			return;
	}
	if (!guard || pipe2(ends, O_CLOEXEC) != 0)
		return;
	fstat(ends[1], &status);
	guard->sentinel_inode = status.st_ino;
	guard->read_end = move_up(ends[0]);
	guard->socket = socket;
	guard->lost_socket = false;
	guard->listener = pthread_self();
	guard->pid = getpid();
	guard->connected_ns = monotonic_ns();
	guard->sentinel_fd = move_up(ends[1]);
	sem_init(&guard->started, 0, 0);
	if (pthread_create(&thread, NULL, run_guard, guard) == 0) {
		pthread_setname_np(thread, "ctrace-guard");
		pthread_detach(thread);
		while (sem_wait(&guard->started) != 0)
			;
	}
	close(guard->read_end);
	connections++;
}

static void stop_guard(struct socket_guard *guard)
{
	int sentinel_fd = guard->sentinel_fd;
	struct stat status;
	bool is_intact = fstat(sentinel_fd, &status) == 0 && status.st_ino == guard->sentinel_inode;
	/* A forked child has a copy of the sentinel, but the guard is its parent's. */
	bool is_ours = guard->pid == getpid();
	bool was_closed = is_ours && (!is_intact || guard->lost_socket);

	if (was_closed && sentinel_fd > 0)
		note_closing(guard, sentinel_fd);
	if (!is_ours)
		reconnect_deadline_ns = 0;
	guard->sentinel_fd = 0;
	if (is_intact && is_ours)
		(void)!write(sentinel_fd, "", 1);
	if (is_intact)
		close(sentinel_fd);
	if (was_closed && fd_tracker_was_enabled &&
	    monotonic_ns() - guard->connected_ns < 2ULL * NS_PER_SECOND)
		await_next_second();
}

static void check_sentinels(void)
{
	for (struct socket_guard *guard = guards; guard < guards + MAX_GUARDS; guard++) {
		int sentinel_fd = guard->sentinel_fd;

		if (sentinel_fd > 0 && kernel_call(SYS_fcntl, sentinel_fd, F_GETFD) < 0 &&
		    guard->pid == getpid() && guard->sentinel_fd == sentinel_fd)
			note_closing(guard, sentinel_fd);
	}
}

void fd_tracker_await_reconnect(void)
{
	/* A listener that notices before its guard disables the events first. */
	if (fd_tracker_was_enabled && !events_are_enabled())
		check_sentinels();
	while (reconnect_deadline_ns) {
		/*
		 * Events are enabled one by one, and the session has started once it dumps its
		 * state.
		 */
		bool connected = connections != connections_at_closing && events_are_enabled() &&
				 app.session_epoch != epoch_at_closing;

		if (connected || !fd_tracker_was_enabled || monotonic_ns() > reconnect_deadline_ns)
			reconnect_deadline_ns = 0;
		else
			kernel_sleep(NS_PER_SECOND / 1000);
	}
	/* Most calls store nothing, so threads do not contend for it. */
	if (fd_tracker_was_enabled != events_are_enabled())
		fd_tracker_was_enabled = events_are_enabled();
}

/* LTTng-UST holds this lock around each opening and closing, and across fork(). */
TRACKER_API void lttng_ust_lock_fd_tracker(void)
{
	if (lock_depth++)
		return;
	int state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	pthread_mutex_lock(&lock);
	cancel_state = state;
	replace_closed();
}

TRACKER_API void lttng_ust_unlock_fd_tracker(void)
{
	if (--lock_depth)
		return;
	int state = cancel_state;

	pthread_mutex_unlock(&lock);
	pthread_setcancelstate(state, NULL);
}

TRACKER_API int lttng_ust_add_fd_to_tracker(int fd)
{
	struct stat status;

	if (tracked_count == MAX_DESCRIPTORS)
		return -EMFILE;
	fd = move_up(fd);
	tracked[tracked_count++].fd = fd;
	if (fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode)) {
		app_in_lttng_code = 1;
		start_guard(fd);
	}
	return fd;
}

TRACKER_API void lttng_ust_delete_fd_from_tracker(int fd)
{
	for (unsigned i = 0; i < tracked_count; i++)
		if (tracked[i].fd == fd)
			tracked[i--] = tracked[--tracked_count];
	for (struct socket_guard *guard = guards; guard < guards + MAX_GUARDS; guard++)
		if (guard->sentinel_fd && guard->socket == fd)
			stop_guard(guard);
}
