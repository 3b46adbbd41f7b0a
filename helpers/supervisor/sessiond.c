#include "helpers/supervisor/sessiond.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib.h>
#include <glob.h>
#include <grp.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "converters/io/dir_tree.h"

/* The user and group id of root's daemon. Debian and systemd leave it unused, unlike `nobody`. */
#define SESSIOND_ID 65533
#define LOG_FILE "daemon.log"

enum {
	SHUTDOWN_MS = 3000,
	FULL_DISK_BYTES = 64 << 10,
	OPEN_FOLDERS = 8
};

/* False in a sandbox whose only user is root. The daemon then gets its id in a user namespace. */
static bool can_change_user;

static bool is_root(void)
{
	return getuid() == 0;
}

static int write_setting(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	ssize_t written = write(fd, text, strlen(text));

	close(fd);
	return written < 0 ? -1 : 0;
}

static int map_user_in_namespace(void)
{
	g_autofree char *users = g_strdup_printf("%d %u 1", SESSIOND_ID, geteuid());
	g_autofree char *groups = g_strdup_printf("%d %u 1", SESSIOND_ID, getegid());

	return unshare(CLONE_NEWUSER) || write_setting("/proc/self/setgroups", "deny") ||
			       write_setting("/proc/self/uid_map", users) ||
			       write_setting("/proc/self/gid_map", groups)
		       ? -1
		       : 0;
}

int sessiond_become_user(void)
{
	const id_t id = SESSIOND_ID;

	if (!is_root())
		return 0;
	if (can_change_user)
		return setgroups(0, NULL) || setresgid(id, id, id) || setresuid(id, id, id) ? -1
											    : 0;
	return map_user_in_namespace();
}

static int give_folders_to_daemon(const struct session_plan *plan, struct error *error)
{
	const char *output = plan->output;
	g_autofree char *traces = g_build_filename(output, LTTNG_TRACES_FOLDER, NULL);

	/* If LTTng created this folder, the group could read it. */
	if (*output && mkdir(traces, S_IRWXU) != 0)
		return error_set(error, errno, "cannot write in %s", output);
	can_change_user = is_root() && chown(plan->home, SESSIOND_ID, SESSIOND_ID) == 0;
	if (!can_change_user || !*output ||
	    (chown(traces, SESSIOND_ID, SESSIOND_ID) == 0 &&
	     chown(output, SESSIOND_ID, SESSIOND_ID) == 0))
		return 0;
	return error_set(error, errno,
			 "root's private LTTng daemon runs as user %d, who cannot be given %s",
			 SESSIOND_ID, output);
}

static _Noreturn void become_daemon(const char *program, const struct session_plan *plan, int log)
{
	dup2(log, STDERR_FILENO);
	g_setenv("HOME", plan->home, TRUE); /* so that it loads no user's configuration */
	if (chdir(*plan->output ? plan->output : "/") == 0 && sessiond_become_user() == 0) {
		prctl(PR_SET_PDEATHSIG, SIGTERM); /* a change of user clears it */
		execl(program, program, "--no-kernel", NULL);
	}
	dprintf(STDERR_FILENO, "%s\n", strerror(errno));
	_exit(127);
}

static int report_failure(const char *log_path, struct error *error)
{
	g_autofree char *log = NULL;

	g_file_get_contents(log_path, &log, NULL, NULL);
	if (log)
		log[strcspn(log, "\n")] = 0;
	return error_set(error, 0, "lttng-sessiond did not start: %s",
			 log && *log ? log : "it gave no reason");
}

/* Polls for the daemon's socket: as another user, it cannot signal us that it is ready. */
int sessiond_start(struct child *daemon, const struct session_plan *plan, struct error *error)
{
	g_autofree char *program = g_find_program_in_path("lttng-sessiond");
	g_autofree char *log_path = g_build_filename(plan->folder, LOG_FILE, NULL);
	g_autofree char *socket =
		g_build_filename(plan->home, ".lttng", "client-lttng-sessiond", NULL);

	if (!program)
		return error_set(error, 0,
				 "--lttng needs lttng-sessiond, which is not in the PATH; install "
				 "lttng-tools, or record without --lttng");
	if (mkdir(plan->home, 0700) != 0)
		return error_set(error, errno, "cannot create %s", plan->home);
	if (give_folders_to_daemon(plan, error) < 0)
		return -1;
	int log = open(log_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	if (child_fork(daemon, SIGTERM))
		become_daemon(program, plan, log);
	close(log);
	for (int ms = 0; ms < CHILD_TIMEOUT_MS; ms++) {
		if (child_ended(daemon, 1))
			return report_failure(log_path, error);
		if (access(socket, F_OK) == 0)
			return 0;
	}
	return error_set(error, 0, "lttng-sessiond was not ready after %d s",
			 CHILD_TIMEOUT_MS / 1000);
}

/* The name has the number of the daemon's protocol. */
static void remove_wait_files(void)
{
	glob_t found;

	if (glob("/dev/shm/lttng-ust-wait-*-" G_STRINGIFY(SESSIOND_ID), 0, NULL, &found) != 0)
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		unlink(found.gl_pathv[i]);
	globfree(&found);
}

/* A live session's indexes list packets that do not exist, which misleads Babeltrace. */
static int remove_index(const char *path, const struct stat *facts, int type, struct FTW *place)
{
	(void)facts;
	if (type != FTW_D || strcmp(path + place->base, "index") != 0)
		return FTW_CONTINUE;
	dir_tree_remove(path);
	return FTW_SKIP_SUBTREE;
}

void sessiond_stop(struct child *daemon, const struct session_plan *plan)
{
	if (!child_ended(daemon, 0)) {
		kill(daemon->pid, SIGTERM);
		kill(-daemon->pid, SIGCONT);
		child_ended(daemon, SHUTDOWN_MS);
	}
	child_kill(daemon);
	if (is_root())
		remove_wait_files();
	if (!*plan->output)
		return;

	g_autofree char *traces = g_build_filename(plan->output, LTTNG_TRACES_FOLDER, NULL);

	dir_tree_reclaim(plan->output);
	nftw(traces, remove_index, OPEN_FOLDERS, FTW_PHYS | FTW_ACTIONRETVAL);
}

bool sessiond_filled_disk(const struct session_plan *plan)
{
	g_autofree char *log_path = g_build_filename(plan->folder, LOG_FILE, NULL);
	g_autofree char *log = NULL;
	struct statvfs disk;

	if (!*plan->output)
		return false;
	if (g_file_get_contents(log_path, &log, NULL, NULL) &&
	    (strstr(log, strerror(ENOSPC)) || strstr(log, strerror(EDQUOT))))
		return true;
	/* The log may be on the same full disk. */
	return statvfs(plan->output, &disk) == 0 && disk.f_blocks &&
	       disk.f_bavail * disk.f_frsize < FULL_DISK_BYTES;
}
