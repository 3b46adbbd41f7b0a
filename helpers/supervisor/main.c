/* ctrace-supervisor: sets up a private LTTng session, and takes it down even if `record` dies. */
#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "common/format/session_shm.h"
#include "common/process/daemonize.h"
#include "converters/io/dir_tree.h"
#include "helpers/supervisor/child.h"
#include "helpers/supervisor/metadata_space.h"
#include "helpers/supervisor/sessiond.h"

enum {
	DISK_CHECK_MS = 500
};

struct supervisor {
	const struct session_plan *plan;
	struct session_shm *shm;
	struct child daemon;
	struct child forwarder;
	int new_processes; /* from metadata_space_open() */
	bool is_disk_full;
};

static int make_spool(struct supervisor *supervisor, struct error *error)
{
	const struct session_plan *plan = supervisor->plan;
	g_autofree char *shm = g_build_filename(plan->folder, SESSION_SHM_FILE, NULL);

	if (mkdir(plan->spool, 0700) != 0 || !(supervisor->shm = session_shm_map(shm, true, false)))
		return error_set(error, errno, "cannot write in %s", plan->folder);
	supervisor->shm->mode =
		plan->events ? SESSION_SHM_RECORD_EVENTS : SESSION_SHM_RECORD_PACKED;
	return 0;
}

static int start_forwarder(struct supervisor *supervisor, struct error *error)
{
	const struct session_plan *plan = supervisor->plan;
	g_autofree char *program = g_build_filename(plan->runtime_folder, FORWARDER_FILE, NULL);

	if (access(program, X_OK) != 0)
		return error_set(error, errno, "cannot run %s", program);
	if (child_fork(&supervisor->forwarder, SIGKILL)) {
		g_setenv("LTTNG_UST_ALLOW_BLOCKING", "1", TRUE);
		g_setenv("LTTNG_UST_REGISTER_TIMEOUT", "-1", TRUE);
		execl(program, program, plan->folder, NULL);
		_exit(127);
	}
	for (int ms = 0; ms < CHILD_TIMEOUT_MS && !supervisor->shm->ready; ms++)
		if (child_ended(&supervisor->forwarder, 1))
			return error_set(error, 0, "%s failed; is LTTng-UST installed?", program);
	if (!supervisor->shm->ready || supervisor->shm->unwanted)
		return error_set(error, 0, "LTTng could not set up its buffers%s",
				 *plan->url ? ", or the relay does not answer"
					    : "; is there room in /dev/shm?");
	return 0;
}

/* The user's settings must not lead the private daemon or the forwarder to another daemon. */
static void isolate_environment(const struct session_plan *plan)
{
	g_setenv("LTTNG_HOME", plan->home, TRUE);
	g_unsetenv("LTTNG_RUNDIR");
	g_unsetenv("LTTNG_UST_CTL_PATH");
	g_unsetenv("LTTNG_UST_APP_PATH");
	g_unsetenv("LD_PRELOAD");
	/* From 2.14, a daemon refuses to start with this. */
	g_unsetenv("LTTNG_UST_ALLOW_BLOCKING");
	/* The daemon would tell systemd that the user's service is ready, or stopping. */
	g_unsetenv("NOTIFY_SOCKET");
	/* From 2.15 the default is CTF 2, which older relays and Babeltrace 2.0 refuse. */
	g_setenv("LTTNG_SESSIOND_DEFAULT_TRACE_FORMAT", "ctf-1.8", FALSE);
}

static int set_up(struct supervisor *supervisor, struct record_outcome *outcome)
{
	struct error *error = &outcome->failure;
	const struct session_plan *plan = supervisor->plan;

	isolate_environment(plan);
	if (make_spool(supervisor, error) < 0 ||
	    sessiond_start(&supervisor->daemon, plan, error) < 0 ||
	    control_start(plan, outcome) < 0 || start_forwarder(supervisor, error) < 0)
		return -1;
	supervisor->new_processes = metadata_space_open(plan);
	return 0;
}

static void wait_for_program(struct supervisor *supervisor)
{
	struct pollfd waits[] = { { .fd = DAEMON_CHANNEL_FD, .events = POLLIN },
				  { .fd = supervisor->new_processes, .events = POLLIN } };
	struct session_shm *shm = supervisor->shm;

	while (TEMP_FAILURE_RETRY(poll(waits, G_N_ELEMENTS(waits), -1)) > 0 && !waits[0].revents)
		supervisor->is_disk_full |=
			!metadata_space_extend(supervisor->plan, supervisor->new_processes);
	TEMP_FAILURE_RETRY(recv(DAEMON_CHANNEL_FD, &shm->reaped, sizeof shm->reaped, 0));
}

/* Waits for the forwarder to send the rest. Returns false if it makes no progress. */
static bool drain(struct supervisor *supervisor)
{
	uint64_t heartbeat = 0;

	supervisor->shm->finish = true;
	for (int idle_ms = 0; !child_ended(&supervisor->forwarder, 1); idle_ms++) {
		if (heartbeat != supervisor->shm->heartbeat)
			idle_ms = 0;
		heartbeat = supervisor->shm->heartbeat;
		if (idle_ms > CHILD_TIMEOUT_MS || child_ended(&supervisor->daemon, 0) ||
		    (idle_ms == DISK_CHECK_MS && sessiond_filled_disk(supervisor->plan)))
			return false;
	}
	return true;
}

static void finish_session(struct supervisor *supervisor, struct record_outcome *outcome)
{
	const struct session_plan *plan = supervisor->plan;
	struct error *failure = &outcome->failure;
	bool drained = drain(supervisor);
	uint32_t losses = supervisor->shm->session_losses;

	/* A stall is reported as a failure instead, which says who stalled. */
	outcome->session_losses = losses & ~SESSION_STALLED;
	if (child_ended(&supervisor->daemon, 0))
		error_set(failure, 0, "lttng-sessiond died while the program ran");
	else if (!drained || losses & SESSION_STALLED)
		error_set(failure, 0, "%s stopped taking events",
			  *plan->url ? "the relay" : "LTTng's consumer daemon");
	else if (control_finish(plan, outcome) == 0 && supervisor->forwarder.status != 0)
		error_set(failure, 0, FORWARDER_FILE " died while the program ran");
}

/* The marker file is empty, and so needs no space. */
static void report_full_disk(const struct session_plan *plan, struct record_outcome *outcome)
{
	g_autofree char *path =
		g_build_filename(plan->output, LTTNG_TRACES_FOLDER, TRACE_DISK_FULL_FILE, NULL);

	mknod(path, S_IFREG | S_IRUSR | S_IWUSR, 0);
	/* Whatever else went wrong follows from the full disk, except for a child that ran on. */
	*outcome = (struct record_outcome){ .losses = LOSS_DISK_FULL,
					    .session_losses =
						    outcome->session_losses & SESSION_OUTLIVED };
}

static void take_down(struct supervisor *supervisor)
{
	g_autofree char *link = g_build_filename(supervisor->plan->output, SPOOL_LINK, NULL);

	if (*supervisor->plan->output)
		unlink(link);
	child_kill(&supervisor->forwarder);
	sessiond_stop(&supervisor->daemon, supervisor->plan);
	dir_tree_remove(supervisor->plan->folder);
}

static int supervise(const struct session_plan *plan)
{
	struct supervisor supervisor = { .plan = plan };
	struct record_outcome outcome = { 0 };

	/* It ends when `record` does. A SIGTERM to them both must not cost the trace. */
	daemonize(true, (const int[]){ SIGTERM, 0 });
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if (set_up(&supervisor, &outcome) < 0) {
		take_down(&supervisor);
		send(DAEMON_CHANNEL_FD, &outcome.failure, sizeof outcome.failure, MSG_NOSIGNAL);
		return 1;
	}
	struct session_shm *shm = supervisor.shm;

	send(DAEMON_CHANNEL_FD, &outcome.failure, sizeof outcome.failure, MSG_NOSIGNAL);
	wait_for_program(&supervisor);
	finish_session(&supervisor, &outcome);
	supervisor.is_disk_full |= sessiond_filled_disk(plan);
	if (supervisor.is_disk_full)
		report_full_disk(plan, &outcome);
	take_down(&supervisor);
	metadata_space_release(plan, supervisor.is_disk_full);
	for (int i = 0; i < SESSION_SHM_SLOTS; i++) {
		outcome.calls += shm->slots[i].calls;
		outcome.has_unconfirmed_events |= shm->slots[i].unconfirmed != 0;
	}
	outcome.bytes = *plan->output ? dir_tree_bytes(plan->output) : 0;
	outcome.modules = shm->modules;
	outcome.losses |= shm->trace_losses;
	send(DAEMON_CHANNEL_FD, &outcome, sizeof outcome, MSG_NOSIGNAL);
	return 0;
}

int main(void)
{
	struct session_plan plan;

	if (recv(DAEMON_CHANNEL_FD, &plan, sizeof plan, MSG_DONTWAIT) == sizeof plan)
		return supervise(&plan);
	g_printerr(SUPERVISOR_FILE " is started by 'ctrace record --lttng', not by hand\n");
	return 2;
}
