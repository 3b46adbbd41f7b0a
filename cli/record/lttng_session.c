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
#include "common/format/supervisor_format.h"
#include "converters/io/dir_tree.h"

/* Socket paths end at 108 bytes, and the daemon's longest takes over 50 below this. */
enum {
	MAX_TMPDIR_LENGTH = 24
};

struct private_session {
	struct session_plan plan;
	char *spool;
	char **environment;
	pid_t supervisor;
	int line; /* to the supervisor */
};

static char *make_folder(struct error *error)
{
	const char *parent = g_get_tmp_dir();
	bool usable = *parent == '/' && strlen(parent) <= MAX_TMPDIR_LENGTH;
	char *folder = g_build_filename(usable ? parent : "/tmp", "ctrace-XXXXXX", NULL);

	/* Root's daemon runs as another user, who must get through. */
	if (mkdtemp(folder) && chmod(folder, 0711) == 0)
		return folder;
	error_set(error, errno, "cannot create %s for the LTTng session", folder);
	g_free(folder);
	return NULL;
}

static char **environment_for(const struct session_plan *plan)
{
	if (!plan->request.events)
		return g_new0(char *, 1);
	char *variables[] = {
		g_strdup("CTRACE_LTTNG=1"),
		g_strdup("LTTNG_UST_ALLOW_BLOCKING=1"),
		g_strconcat("LTTNG_HOME=", plan->home, NULL),
		g_strconcat(SESSION_SHM_VARIABLE "=", plan->folder, "/" SESSION_SHM_FILE, NULL),
		NULL,
	};

	return g_memdup2(variables, sizeof variables);
}

static bool receive(int line, void *message, size_t size)
{
	return TEMP_FAILURE_RETRY(recv(line, message, size, 0)) == (ssize_t)size;
}

static void session_free(struct private_session *session)
{
	if (session->supervisor > 0) {
		close(session->line);
		TEMP_FAILURE_RETRY(waitpid(session->supervisor, NULL, 0));
	}
	dir_tree_remove(session->plan.folder); /* in case the supervisor was killed */
	g_free(session->plan.folder);
	g_free(session->plan.home);
	g_free(session->plan.name);
	g_free(session->spool);
	g_strfreev(session->environment);
	g_free(session);
}

/* Returns 0 or an errno value. */
static int spawn_supervisor(struct private_session *session, int line)
{
	const struct session_plan *plan = &session->plan;
	g_autofree char *program =
		g_build_filename(plan->request.runtime_folder, SUPERVISOR_FILE, NULL);
	const char *arguments[SUPERVISOR_ARGUMENT_COUNT + 1] = {
		program,
		[SUPERVISOR_EVENTS] = plan->request.events ? "events" : "",
		[SUPERVISOR_OUTPUT] = plan->request.output ? plan->request.output : "",
		[SUPERVISOR_URL] = plan->request.url ? plan->request.url : "",
		[SUPERVISOR_RUNTIME_FOLDER] = plan->request.runtime_folder,
		[SUPERVISOR_NAME] = plan->name,
		[SUPERVISOR_FOLDER] = plan->folder,
		[SUPERVISOR_HOME] = plan->home,
	};
	posix_spawn_file_actions_t actions;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, line, DAEMON_CHANNEL_FD);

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
	session->line = ends[0];
	if (cause) {
		close(ends[0]);
		return error_set(error, cause, "cannot run %s/" SUPERVISOR_FILE,
				 session->plan.request.runtime_folder);
	}
	if (!receive(session->line, error, sizeof *error))
		return error_set(error, 0, "the process that keeps the LTTng session was killed");
	return *error->message ? -1 : 0;
}

struct private_session *lttng_session_open(const struct lttng_request *request, struct error *error)
{
	if (request->url && !g_str_has_prefix(request->url, "net://") &&
	    !g_str_has_prefix(request->url, "net6://")) {
		error_set(error, 0,
			  "'%s' is no relay's URL; write net://HOST[:CONTROL_PORT:DATA_PORT]",
			  request->url);
		return NULL;
	}
	char *folder = make_folder(error);

	if (!folder)
		return NULL;
	struct private_session *session = g_new0(struct private_session, 1);

	/* A pid would not do as the name: containers share them, and a relay would mix the files.
	 */
	session->plan = (struct session_plan){ .request = *request,
					       .name = g_path_get_basename(folder),
					       .folder = folder,
					       .home = g_build_filename(folder, "home", NULL) };
	session->spool = g_build_filename(folder, SPOOL_FOLDER, NULL);
	session->environment = environment_for(&session->plan);
	if (start_supervisor(session, error) == 0)
		return session;
	session_free(session);
	return NULL;
}

const char *lttng_session_spool(const struct private_session *session)
{
	return session->spool;
}

char *const *lttng_session_environment(const struct private_session *session)
{
	return session->environment;
}

const char *lttng_session_name(const struct private_session *session)
{
	return session->plan.name;
}

void lttng_session_close(struct private_session *session, const struct trace_note *reaped,
			 struct lttng_outcome *outcome)
{
	const struct trace_note never_ran = { 0 };

	send(session->line, reaped ? reaped : &never_ran, sizeof *reaped, MSG_NOSIGNAL);
	if (!receive(session->line, outcome, sizeof *outcome)) {
		*outcome = (struct lttng_outcome){ .modules = 1 };
		error_set(&outcome->trouble, 0,
			  "the process that kept the LTTng session was killed");
	}
	session_free(session);
}
