#include "cli/record/lttng_session.h"

#include <errno.h>
#include <glib.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "common/base/daemonize.h"
#include "common/format/session_shm.h"
#include "converters/io/dir_tree.h"

#define SUPERVISOR_KILLED SUPERVISOR_FILE ", which runs the LTTng session, was killed"

/* A socket's path has at most 108 bytes, and the session daemon adds over 50 to our folder's. */
enum {
	MAX_TMPDIR_LENGTH = 24
};

static char *make_folder(struct error *error)
{
	const char *parent = g_get_tmp_dir();
	bool usable = *parent == '/' && strlen(parent) <= MAX_TMPDIR_LENGTH;
	char *folder = g_build_filename(usable ? parent : "/tmp", "ctrace-XXXXXX", NULL);

	/* Root's session daemon runs as another user, who must be able to enter the folder. */
	if (mkdtemp(folder) && chmod(folder, 0711) == 0)
		return folder;
	error_set(error, errno, "cannot create %s for the LTTng session", folder);
	g_free(folder);
	return NULL;
}

static bool receive(int fd, void *message, size_t size)
{
	return TEMP_FAILURE_RETRY(recv(fd, message, size, 0)) == (ssize_t)size;
}

static void session_free(struct private_session *session)
{
	if (session->supervisor > 0) {
		close(session->socket);
		TEMP_FAILURE_RETRY(waitpid(session->supervisor, NULL, 0));
	}
	dir_tree_remove(session->plan.folder); /* in case the supervisor was killed */
	g_free(session->plan.folder);
	g_free(session->plan.home);
	g_free(session->plan.name);
	g_free(session->spool);
	g_free(session);
}

/* Returns 0 or an errno value. */
static int spawn_supervisor(struct private_session *session, int fd)
{
	const struct session_plan *plan = &session->plan;
	g_autofree char *program = g_build_filename(plan->runtime_folder, SUPERVISOR_FILE, NULL);
	const char *arguments[SUPERVISOR_ARGUMENT_COUNT + 1] = {
		program,
		[SUPERVISOR_EVENTS] = plan->events ? "events" : "",
		[SUPERVISOR_OUTPUT] = plan->output ? plan->output : "",
		[SUPERVISOR_URL] = plan->url ? plan->url : "",
		[SUPERVISOR_RUNTIME_FOLDER] = plan->runtime_folder,
		[SUPERVISOR_NAME] = plan->name,
		[SUPERVISOR_FOLDER] = plan->folder,
		[SUPERVISOR_HOME] = plan->home,
	};
	posix_spawn_file_actions_t actions;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fd, DAEMON_CHANNEL_FD);

	int cause = posix_spawn(&session->supervisor, program, &actions, NULL, (char **)arguments,
				environ);

	posix_spawn_file_actions_destroy(&actions);
	return cause;
}

static int start_supervisor(struct private_session *session, struct error *error)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
		return error_set(error, errno, "cannot start the LTTng session");

	int cause = spawn_supervisor(session, ends[1]);

	close(ends[1]);
	session->socket = ends[0];
	if (cause) {
		close(ends[0]);
		return error_set(error, cause, "cannot run %s/" SUPERVISOR_FILE,
				 session->plan.runtime_folder);
	}
	if (!receive(session->socket, error, sizeof *error))
		return error_set(error, 0, SUPERVISOR_KILLED);
	return *error->message ? -1 : 0;
}

struct private_session *lttng_session_open(const struct settings *settings, const char *output,
					   const char *runtime_folder, struct error *error)
{
	char *folder = make_folder(error);

	if (!folder)
		return NULL;

	struct private_session *session = g_new0(struct private_session, 1);

	/* The name is random: containers share pids, and a relay would mix up their files. */
	session->plan = (struct session_plan){ .events = settings->lttng_events,
					       .output = output,
					       .url = settings->lttng_url,
					       .runtime_folder = runtime_folder,
					       .name = g_path_get_basename(folder),
					       .folder = folder,
					       .home = g_build_filename(folder, "home", NULL) };
	session->spool = g_build_filename(folder, SPOOL_FOLDER, NULL);
	if (start_supervisor(session, error) == 0)
		return session;
	session_free(session);
	return NULL;
}

char **lttng_session_set_variables(const struct private_session *session, char **environment)
{
	g_autofree char *shm = g_build_filename(session->plan.folder, SESSION_SHM_FILE, NULL);

	if (!session->plan.events)
		return environment;
	environment = g_environ_setenv(environment, LTTNG_VARIABLE, "1", true);
	environment = g_environ_setenv(environment, "LTTNG_UST_ALLOW_BLOCKING", "1", true);
	environment = g_environ_setenv(environment, "LTTNG_HOME", session->plan.home, true);
	return g_environ_setenv(environment, SESSION_SHM_VARIABLE, shm, true);
}

struct record_outcome lttng_session_close(struct private_session *session,
					  const struct trace_note *reaped)
{
	const struct trace_note never_ran = { 0 };
	struct record_outcome outcome;

	send(session->socket, reaped ? reaped : &never_ran, sizeof *reaped, MSG_NOSIGNAL);
	if (!receive(session->socket, &outcome, sizeof outcome)) {
		outcome = (struct record_outcome){ .modules = 1 };
		error_set(&outcome.failure, 0, SUPERVISOR_KILLED);
	}
	session_free(session);
	return outcome;
}
