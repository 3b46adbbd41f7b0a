/*
 * Registers with a session daemon as LTTng-UST would, and disconnects at the first command that
 * gives the answer: the daemon either sets up a session, or says that the registration is done.
 */
#include "runtime/session/lttng_query.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <lttng/ust-abi.h>
#include <lttng/ust-error.h>
#include <lttng/ust-ringbuffer-context.h>
#include <lttng/ust-version.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/format/clock.h"
#include "runtime/sys/kernel.h"
#include "runtime/sys/proc.h"

#define DAEMON_SOCKET "/lttng-ust-sock-8"
#define DAEMON_PID_FILE "/lttng-sessiond.pid"

enum {
	/* Later versions of the protocol begin with event notifiers, which we have no use for. */
	PROTOCOL_VERSION = 8,
	SOCKET_COMMANDS = 0,
	SOCKET_NOTIFICATIONS = 1,
	/* As long as LTTng-UST waits for a daemon that is busy. */
	DAEMON_TIMEOUT_MS = 3000,
	POLL_MS = 5,
};

/* LTTng-UST does not install the header that has these two layouts. */
struct registration {
	uint32_t magic, major, minor, pid, parent_pid, uid, gid, long_bits;
	uint32_t alignment_bits[5]; /* of 8, 16, 32 and 64 bits, and of long */
	uint32_t socket_kind;
	char name[LTTNG_UST_ABI_PROCNAME_LEN];
	char padding[64];
};

struct reply {
	uint32_t handle, command;
	int32_t error;
	uint32_t value;
	char padding[32];
	union {
		struct lttng_ust_abi_tracer_version version;
		struct lttng_ust_abi_tracepoint_iter largest;
	};
} __attribute__((packed));

static bool is_stopped(const char *folder)
{
	char path[PATH_MAX], pid[16];

	snprintf(path, sizeof path, "%s" DAEMON_PID_FILE, folder);
	kernel_read_text(path, pid, sizeof pid);

	char state = proc_stat_of((int)strtol(pid, NULL, 10)).state;

	return state == 'T' || state == 't';
}

static bool send_all(long fd, const void *message, size_t bytes)
{
	return kernel_call(SYS_sendto, fd, message, bytes, MSG_NOSIGNAL) == (long)bytes;
}

/* A session's buffers take their layout from the first program, so every field must be true. */
static struct registration describe_process(uint32_t socket_kind)
{
	return (struct registration){
		.magic = LTTNG_UST_ABI_COMM_MAGIC,
		.major = PROTOCOL_VERSION,
		.pid = kernel_call(SYS_getpid),
		.parent_pid = kernel_call(SYS_getppid),
		.uid = kernel_call(SYS_getuid),
		.gid = kernel_call(SYS_getgid),
		.long_bits = sizeof(long) * CHAR_BIT,
		.alignment_bits = { lttng_ust_rb_alignof(uint8_t) * CHAR_BIT,
				    lttng_ust_rb_alignof(uint16_t) * CHAR_BIT,
				    lttng_ust_rb_alignof(uint32_t) * CHAR_BIT,
				    lttng_ust_rb_alignof(uint64_t) * CHAR_BIT,
				    lttng_ust_rb_alignof(long) * CHAR_BIT },
		.socket_kind = socket_kind,
		.name = "ctrace-query",
	};
}

/* Returns a socket, or a negative number. */
static long connect_as(const char *folder, uint32_t socket_kind)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct registration message = describe_process(socket_kind);
	long fd = kernel_call(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK);
	long result = -EAGAIN;

	snprintf(address.sun_path, sizeof address.sun_path, "%s" DAEMON_SOCKET, folder);
	/* EAGAIN: other programs fill the daemon's backlog. */
	for (int ms = 0; fd >= 0 && result == -EAGAIN && ms < DAEMON_TIMEOUT_MS; ms++)
		if ((result = kernel_call(SYS_connect, fd, &address, sizeof address)) == -EAGAIN)
			kernel_sleep(NS_PER_SECOND / 1000);
	if (result == 0 && send_all(fd, &message, sizeof message))
		return fd;
	kernel_call(SYS_close, fd);
	return -1;
}

/* Fills in the reply's handle and command. The daemon sends one command at a time. */
static bool receive(const char *folder, long fd, struct reply *reply)
{
	struct pollfd wanted = { .fd = (int)fd, .events = POLLIN };
	uint32_t message[512] = { 0 };

	for (int ms = 0; kernel_poll(&wanted, POLL_MS) <= 0; ms += POLL_MS)
		if (ms >= DAEMON_TIMEOUT_MS || is_stopped(folder))
			return false;
	if (kernel_call(SYS_read, fd, message, sizeof message) < 2 * (long)sizeof *message)
		return false;
	*reply = (struct reply){ .handle = message[0], .command = message[1] };
	return true;
}

static bool offers_session(const char *folder, long fd)
{
	struct reply reply;

	if (!receive(folder, fd, &reply) || reply.command != LTTNG_UST_ABI_TRACER_VERSION)
		return false;
	reply.version = (struct lttng_ust_abi_tracer_version){ LTTNG_UST_MAJOR_VERSION,
							       LTTNG_UST_MINOR_VERSION,
							       LTTNG_UST_PATCHLEVEL_VERSION };
	if (!send_all(fd, &reply, sizeof reply) || !receive(folder, fd, &reply))
		return false;
	/* The daemon takes this for an ordinary exit, and logs nothing. */
	reply.error = -LTTNG_UST_ERR_EXITING;
	send_all(fd, &reply, sizeof reply);
	return reply.command == LTTNG_UST_ABI_SESSION;
}

static bool daemon_has_session(const char *folder)
{
	char consumer[PATH_MAX];

	snprintf(consumer, sizeof consumer, "%s" LTTNG_CONSUMER_SOCKET, folder);
	if (kernel_call(SYS_faccessat, AT_FDCWD, consumer, F_OK) == -ENOENT || is_stopped(folder))
		return false;

	long commands = connect_as(folder, SOCKET_COMMANDS);
	long notifications = commands < 0 ? -1 : connect_as(folder, SOCKET_NOTIFICATIONS);
	bool has_session = notifications >= 0 && offers_session(folder, commands);

	kernel_call(SYS_close, commands);
	kernel_call(SYS_close, notifications);
	return has_session;
}

__attribute__((visibility("default"))) bool ctrace_lttng_has_session(void)
{
	const char *home = getenv("LTTNG_HOME") ?: getenv("HOME");
	char folder[PATH_MAX / 2];

	snprintf(folder, sizeof folder, "%s" LTTNG_USER_FOLDER, home ? home : "");
	return daemon_has_session(LTTNG_SYSTEM_FOLDER) || (home && daemon_has_session(folder));
}
