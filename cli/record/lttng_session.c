#include "cli/record/lttng_session.h"

#include <errno.h>
#include <glib.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "common/format/session_shm.h"
#include "common/process/daemonize.h"
#include "converters/io/dir_tree.h"

#define SUPERVISOR_KILLED SUPERVISOR_FILE ", which runs the LTTng session, was killed"

/* A socket's path has at most 108 bytes, and the session daemon adds over 50 to our folder's. */
enum {
	MAX_TMPDIR_LENGTH = 24
};

static int make_folder(struct session_plan *plan, struct error *error)
{
	const char *parent = g_get_tmp_dir();
	bool usable = *parent == '/' && strlen(parent) <= MAX_TMPDIR_LENGTH;
	g_autofree char *folder = g_build_filename(usable ? parent : "/tmp", "ctrace-XXXXXX", NULL);

	/* Root's session daemon runs as another user, who must be able to enter the folder. */
	if (!mkdtemp(folder) || chmod(folder, 0711) != 0)
		return error_set(error, errno, "cannot create %s for the LTTng session", folder);
	g_strlcpy(plan->folder, folder, sizeof plan->folder);
	g_snprintf(plan->spool, sizeof plan->spool, "%s/" SPOOL_FOLDER, folder);
	g_snprintf(plan->home, sizeof plan->home, "%s/home", folder);
	/* The name is random: containers share pids, and a relay would mix up their files. */
	g_strlcpy(plan->name, strrchr(folder, '/') + 1, sizeof plan->name);
	return 0;
}

static bool receive(int fd, void *message, size_t size)
{
	return TEMP_FAILURE_RETRY(recv(fd, message, size, 0)) == (ssize_t)size;
}

static char *link_in(const char *output)
{
	return g_build_filename(output, SPOOL_LINK, NULL);
}

char *lttng_session_spool_of(const char *output)
{
	g_autofree char *link = link_in(output);

	return g_file_read_link(link, NULL);
}

static void session_free(struct private_session *session)
{
	if (session->supervisor > 0) {
		close(session->socket);
		TEMP_FAILURE_RETRY(waitpid(session->supervisor, NULL, 0));
	}
	if (*session->plan.folder)
		dir_tree_remove(session->plan.folder); /* in case the supervisor was killed */
	g_free(session);
}

static int start_supervisor(struct private_session *session, struct error *error)
{
	g_autofree char *program =
		g_build_filename(session->plan.runtime_folder, SUPERVISOR_FILE, NULL);
	posix_spawn_file_actions_t actions;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0 ||
	    send(ends[0], &session->plan, sizeof session->plan, MSG_NOSIGNAL) < 0)
		return error_set(error, errno, "cannot start the LTTng session");
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], DAEMON_CHANNEL_FD);

	int cause = posix_spawn(&session->supervisor, program, &actions, NULL,
				(char *[]){ program, NULL }, environ);

	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	session->socket = ends[0];
	if (cause) {
		close(ends[0]);
		return error_set(error, cause, "cannot run %s", program);
	}
	if (!receive(session->socket, error, sizeof *error))
		return error_set(error, 0, SUPERVISOR_KILLED);
	return *error->message ? -1 : 0;
}

struct private_session *lttng_session_open(const struct settings *settings, const char *output,
					   const char *runtime_folder, struct error *error)
{
	struct private_session *session = g_new0(struct private_session, 1);
	struct session_plan *plan = &session->plan;

	plan->events = settings->lttng_events;
	g_strlcpy(plan->output, output ?: "", sizeof plan->output);
	g_strlcpy(plan->url, settings->lttng_url ?: "", sizeof plan->url);
	g_strlcpy(plan->runtime_folder, runtime_folder, sizeof plan->runtime_folder);
	if (make_folder(plan, error) || start_supervisor(session, error)) {
		session_free(session);
		return NULL;
	}

	g_autofree char *link = output ? link_in(output) : NULL;

	if (link)
		(void)!symlink(plan->spool, link);
	return session;
}

struct record_outcome lttng_session_close(struct private_session *session,
					  const struct trace_note *reaped)
{
	struct record_outcome outcome;

	send(session->socket, reaped, sizeof *reaped, MSG_NOSIGNAL);
	if (!receive(session->socket, &outcome, sizeof outcome)) {
		outcome = (struct record_outcome){ .modules = 1 };
		error_set(&outcome.failure, 0, SUPERVISOR_KILLED);
	}
	session_free(session);
	return outcome;
}
