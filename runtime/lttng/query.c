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
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/format/clock.h"
#include "runtime/sys/kernel.h"
#include "runtime/sys/proc.h"

#define DAEMON_SOCKET "/lttng-ust-sock-%u" /* the oldest protocol that the daemon speaks */
#define DAEMON_PID_FILE "/lttng-sessiond.pid"

enum {
	/* Up to LTTng 2.14, every command has the same size. From 2.15, each states its own. */
	FIXED_PROTOCOL = 8,
	SIZED_PROTOCOL = 11,
	SOCKET_COMMANDS = 0,
	SOCKET_NOTIFICATIONS = 1,
	/* As long as LTTng-UST waits for a daemon that is busy. */
	DAEMON_TIMEOUT_MS = 3000,
	POLL_MS = 5,
};

/* LTTng-UST does not install the header that has these layouts. */
struct registration {
	uint32_t magic, major, minor, pid, parent_pid, uid, gid, long_bits;
	uint32_t alignment_bits[5]; /* of 8, 16, 32 and 64 bits, and of long */
	uint32_t socket_kind;
	char name[LTTNG_UST_ABI_PROCNAME_LEN];
	char padding[64];
};

struct command {
	uint32_t handle, number;
	uint32_t payload_bytes, ancillary_bytes; /* padding in the fixed protocol */
};

struct fixed_reply_body {
	char padding[32];
	union {
		struct lttng_ust_abi_tracer_version version;
		char largest[276];
	};
};

struct sized_reply_body {
	char padding[16];
	union {
		struct lttng_ust_abi_tracer_version version;
		char largest[320];
	};
};

struct reply {
	uint32_t handle, command;
	int32_t error;
	uint32_t value;
	union {
		struct fixed_reply_body fixed;
		struct sized_reply_body sized;
	};
};

struct daemon {
	const char *folder;
	uint32_t protocol;
};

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
static struct registration describe_process(uint32_t protocol, uint32_t socket_kind)
{
	return (struct registration){
		.magic = LTTNG_UST_ABI_COMM_MAGIC,
		.major = protocol,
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
static long connect_as(const struct daemon *daemon, uint32_t socket_kind)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct registration message = describe_process(daemon->protocol, socket_kind);
	long fd = kernel_call(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK);
	long result = -EAGAIN;

	snprintf(address.sun_path, sizeof address.sun_path, "%s" DAEMON_SOCKET, daemon->folder,
		 daemon->protocol);
	/* EAGAIN: other programs fill the daemon's backlog. */
	for (int ms = 0; fd >= 0 && result == -EAGAIN && ms < DAEMON_TIMEOUT_MS; ms++)
		if ((result = kernel_call(SYS_connect, fd, &address, sizeof address)) == -EAGAIN)
			kernel_sleep(NS_PER_SECOND / 1000);
	if (result == 0 && send_all(fd, &message, sizeof message))
		return fd;
	kernel_call(SYS_close, fd);
	return -1;
}

/* Returns how many bytes have come, or 0. The kernel closes any descriptors that come with them. */
static size_t receive(const struct daemon *daemon, long fd, void *to, size_t bytes)
{
	struct pollfd wanted = { .fd = (int)fd, .events = POLLIN };

	for (int ms = 0; kernel_poll(&wanted, POLL_MS) <= 0; ms += POLL_MS)
		if (ms >= DAEMON_TIMEOUT_MS || is_stopped(daemon->folder))
			return 0;

	long result = kernel_call(SYS_read, fd, to, bytes);

	return result > 0 ? result : 0;
}

/* Drops the command's payload. The daemon sends one command at a time. */
static bool receive_command(const struct daemon *daemon, long fd, struct command *command)
{
	char payload[2048];

	if (receive(daemon, fd, command, sizeof *command) != sizeof *command)
		return false;
	if (daemon->protocol == FIXED_PROTOCOL)
		return receive(daemon, fd, payload, sizeof payload);
	for (size_t left = command->payload_bytes, bytes; left; left -= bytes)
		if (!(bytes = receive(daemon, fd, payload, MIN(left, sizeof payload))))
			return false;
	return true;
}

static bool answer(const struct daemon *daemon, long fd, const struct command *command, int error)
{
	const struct lttng_ust_abi_tracer_version version = { LTTNG_UST_MAJOR_VERSION,
							      LTTNG_UST_MINOR_VERSION,
							      LTTNG_UST_PATCHLEVEL_VERSION };
	bool is_fixed = daemon->protocol == FIXED_PROTOCOL;
	/* A command that makes an object expects its handle, which we never look at again. */
	struct reply reply = { command->handle, command->number, error, .value = 1, .sized = {} };

	*(is_fixed ? &reply.fixed.version : &reply.sized.version) = version;
	return send_all(fd, &reply,
			offsetof(struct reply, fixed) +
				(is_fixed ? sizeof reply.fixed : sizeof reply.sized));
}

/* The daemon first asks for the version, and in the sized protocol sets up its triggers. */
static bool offers_session(const struct daemon *daemon, long fd)
{
	struct command command = { 0 };

	while (receive_command(daemon, fd, &command)) {
		if (command.number == LTTNG_UST_ABI_SESSION ||
		    command.number == LTTNG_UST_ABI_REGISTER_DONE) {
			/* The daemon takes this for an ordinary exit, and logs nothing. */
			answer(daemon, fd, &command, -LTTNG_UST_ERR_EXITING);
			return command.number == LTTNG_UST_ABI_SESSION;
		}
		if (!answer(daemon, fd, &command, 0))
			break;
	}
	return false;
}

/* LTTng may have been upgraded since ctrace was built, so the other protocols are tried too. */
static bool daemon_has_session(const char *folder)
{
	const uint32_t protocols[] = { LTTNG_UST_ABI_MAJOR_VERSION_OLDEST_COMPATIBLE,
				       SIZED_PROTOCOL, FIXED_PROTOCOL };
	struct daemon daemon = { .folder = folder };
	long commands = -1;

	if (is_stopped(folder))
		return false;
	for (size_t i = 0; commands < 0 && i < sizeof protocols / sizeof *protocols; i++) {
		daemon.protocol = protocols[i];
		if (i == 0 || protocols[i] != protocols[0])
			commands = connect_as(&daemon, SOCKET_COMMANDS);
	}

	long notifications = commands < 0 ? -1 : connect_as(&daemon, SOCKET_NOTIFICATIONS);
	bool has_session = notifications >= 0 && offers_session(&daemon, commands);

	kernel_call(SYS_close, commands);
	kernel_call(SYS_close, notifications);
	return has_session;
}

static bool may_have_session(const char *folder)
{
	char consumer[PATH_MAX];

	snprintf(consumer, sizeof consumer, "%s" LTTNG_CONSUMER_SOCKET, folder);
	return kernel_call(SYS_faccessat, AT_FDCWD, consumer, F_OK) != -ENOENT;
}

__attribute__((visibility("default"))) bool ctrace_lttng_has_session(void)
{
	const char *chosen = getenv(LTTNG_FOLDER_VARIABLE);
	const char *home = getenv("LTTNG_HOME") ?: getenv("HOME");
	char folder[PATH_MAX / 2];

	if (chosen) {
		snprintf(folder, sizeof folder, "%.*s", (int)strcspn(chosen, ":"), chosen);
		if (daemon_has_session(folder))
			return true;
		/* Earlier versions ignore the variable. */
		if (LTTNG_UST_MINOR_VERSION >= 14)
			return false;
	}
	snprintf(folder, sizeof folder, "%s" LTTNG_USER_FOLDER, home ? home : "");
	return (may_have_session(LTTNG_SYSTEM_FOLDER) && daemon_has_session(LTTNG_SYSTEM_FOLDER)) ||
	       (home && may_have_session(folder) && daemon_has_session(folder));
}
