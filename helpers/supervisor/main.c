/*
 * Sets a private LTTng session up, and takes it down whatever happens to `record`.
 *
 * DAEMON_CHANNEL_FD is a line to `record`. It sends a struct error down that, empty if all is
 * ready. Then it waits for a struct trace_note, or for the line to close, and answers with a struct
 * lttng_outcome.
 */
#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "common/base/daemonize.h"
#include "common/format/session_shm.h"
#include "converters/io/dir_tree.h"
#include "helpers/supervisor/child.h"
#include "helpers/supervisor/control.h"
#include "helpers/supervisor/metadata_space.h"
#include "helpers/supervisor/sessiond.h"

enum {
	DISK_CHECK_MS = 500
};

struct supervisor {
	const struct session_plan *plan;
	struct session_shm *ledger;
	struct child daemon;
	struct child forwarder;
	int new_processes; /* from metadata_room_open() */
	bool is_disk_full;
};

static int make_spool(struct supervisor *supervisor, struct error *error)
{
	const struct session_plan *plan = supervisor->plan;
	g_autofree char *spool = g_build_filename(plan->folder, SPOOL_FOLDER, NULL);
	g_autofree char *ledger = g_build_filename(plan->folder, SESSION_SHM_FILE, NULL);

	if (mkdir(spool, 0700) != 0 || !(supervisor->ledger = session_shm_map(ledger, true, false)))
		return error_set(error, errno, "cannot write in %s", plan->folder);
	supervisor->ledger->mode =
		plan->request.events ? SESSION_SHM_RECORD_EVENTS : SESSION_SHM_RECORD_PACKED;
	return 0;
}

static int start_forwarder(struct supervisor *supervisor, struct error *error)
{
	const struct session_plan *plan = supervisor->plan;
	g_autofree char *program =
		g_build_filename(plan->request.runtime_folder, FORWARDER_FILE, NULL);

	if (access(program, X_OK) != 0)
		return error_set(error, errno, "cannot run %s", program);
	if (child_fork(&supervisor->forwarder, SIGKILL)) {
		g_setenv("LTTNG_UST_ALLOW_BLOCKING", "1", TRUE);
		g_setenv("LTTNG_UST_REGISTER_TIMEOUT", "-1", TRUE);
		execl(program, program, plan->folder, NULL);
		_exit(127);
	}
	for (int ms = 0; ms < PATIENCE_MS && !supervisor->ledger->ready; ms++)
		if (child_ended(&supervisor->forwarder, 1))
			return error_set(error, 0, "%s failed; is LTTng-UST installed?", program);
	if (!supervisor->ledger->ready || supervisor->ledger->unwanted)
		return error_set(error, 0, "LTTng could not set up its buffers%s",
				 plan->request.url ? ", or the relay does not answer"
						   : "; is there room in /dev/shm?");
	return 0;
}

static int set_up(struct supervisor *supervisor, struct error *error)
{
	const struct session_plan *plan = supervisor->plan;

	g_setenv("LTTNG_HOME", plan->home, TRUE);
	g_unsetenv("LD_PRELOAD");
	if (make_spool(supervisor, error) < 0 ||
	    daemon_start(&supervisor->daemon, plan, error) < 0 || control_start(plan, error) < 0 ||
	    start_forwarder(supervisor, error) < 0)
		return -1;
	supervisor->new_processes = metadata_room_open(plan);
	return 0;
}

static void wait_for_program(struct supervisor *supervisor)
{
	struct pollfd waits[] = { { .fd = DAEMON_CHANNEL_FD, .events = POLLIN },
				  { .fd = supervisor->new_processes, .events = POLLIN } };
	struct session_shm *ledger = supervisor->ledger;

	while (TEMP_FAILURE_RETRY(poll(waits, G_N_ELEMENTS(waits), -1)) > 0 && !waits[0].revents)
		supervisor->is_disk_full |=
			!metadata_room_extend(supervisor->plan, supervisor->new_processes);
	TEMP_FAILURE_RETRY(recv(DAEMON_CHANNEL_FD, &ledger->reaped, sizeof ledger->reaped, 0));
}

static bool drain(struct supervisor *supervisor)
{
	uint64_t heartbeat = 0;

	supervisor->ledger->finish = true;
	for (int idle_ms = 0; !child_ended(&supervisor->forwarder, 1); idle_ms++) {
		if (heartbeat != supervisor->ledger->heartbeat)
			idle_ms = 0;
		heartbeat = supervisor->ledger->heartbeat;
		if (idle_ms > PATIENCE_MS || child_ended(&supervisor->daemon, 0) ||
		    (idle_ms == DISK_CHECK_MS && daemon_filled_disk(supervisor->plan)))
			return false;
	}
	return true;
}

static int finish_session(struct supervisor *supervisor, struct error *trouble)
{
	const struct session_plan *plan = supervisor->plan;
	const char *culprit = plan->request.url ? "the relay" : "LTTng's consumer daemon";
	bool drained = drain(supervisor);
	uint32_t losses = supervisor->ledger->session_losses;

	if (child_ended(&supervisor->daemon, 0))
		return error_set(trouble, 0, "lttng-sessiond died while the program ran");
	if (!drained || losses & SESSION_STALLED)
		return error_set(trouble, 0, "%s stopped taking events", culprit);
	if (control_finish(plan, trouble) < 0)
		return -1;
	if (supervisor->forwarder.status != 0)
		return error_set(trouble, 0, FORWARDER_FILE " died while the program ran");
	if (losses & SESSION_DAMAGED)
		return error_set(trouble, 0, "records were damaged on their way to LTTng");
	if (losses & SESSION_UNREACHED)
		return error_set(trouble, 0, "a program or library could not send its events");
	if (losses & SESSION_OUTLIVED)
		return error_set(trouble, 0, SESSION_OUTLIVED_TEXT);
	return 0;
}

/* Returns the loss. The file is empty, and so needs no room. */
static uint32_t mark_full_disk(const struct session_plan *plan)
{
	g_autofree char *path = g_build_filename(plan->request.output, LTTNG_TRACES_FOLDER,
						 TRACE_DISK_FULL_FILE, NULL);

	mknod(path, S_IFREG | S_IRUSR | S_IWUSR, 0);
	return LOSS_DISK_FULL;
}

static void take_down(struct supervisor *supervisor)
{
	child_kill(&supervisor->forwarder);
	daemon_stop(&supervisor->daemon, supervisor->plan);
	dir_tree_remove(supervisor->plan->folder);
}

static int keep(const struct session_plan *plan)
{
	struct supervisor supervisor = { .plan = plan };
	struct lttng_outcome outcome = { 0 };

	/* It ends when `record` does. A SIGTERM to them both must not cost the trace. */
	daemonize(true, (const int[]){ SIGTERM, 0 });
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if (set_up(&supervisor, &outcome.trouble) < 0) {
		take_down(&supervisor);
		send(DAEMON_CHANNEL_FD, &outcome.trouble, sizeof outcome.trouble, MSG_NOSIGNAL);
		return 1;
	}
	struct session_shm *ledger = supervisor.ledger;

	send(DAEMON_CHANNEL_FD, &outcome.trouble, sizeof outcome.trouble, MSG_NOSIGNAL);
	wait_for_program(&supervisor);
	finish_session(&supervisor, &outcome.trouble);
	supervisor.is_disk_full |= daemon_filled_disk(plan);
	if (supervisor.is_disk_full) {
		outcome.losses = mark_full_disk(plan);
		/* Whatever else went wrong follows from that. */
		outcome.trouble = (struct error){ "" };
	}
	take_down(&supervisor);
	metadata_room_release(plan, supervisor.is_disk_full);
	for (int i = 0; i < SESSION_SHM_SLOTS; i++) {
		outcome.calls += ledger->slots[i].calls;
		outcome.is_in_doubt |= ledger->slots[i].unsettled != 0;
	}
	outcome.bytes = plan->request.output ? dir_tree_bytes(plan->request.output) : 0;
	outcome.modules = ledger->modules;
	outcome.losses |= ledger->trace_losses;
	send(DAEMON_CHANNEL_FD, &outcome, sizeof outcome, MSG_NOSIGNAL);
	return 0;
}

int main(int argc, char **argv)
{
	if (argc != SUPERVISOR_ARGUMENT_COUNT) {
		g_printerr(SUPERVISOR_FILE " is for 'ctrace record --lttng' to run\n");
		return 2;
	}
	return keep(&(struct session_plan){
		.request = { .events = *argv[SUPERVISOR_EVENTS],
			     .output = *argv[SUPERVISOR_OUTPUT] ? argv[SUPERVISOR_OUTPUT] : NULL,
			     .url = *argv[SUPERVISOR_URL] ? argv[SUPERVISOR_URL] : NULL,
			     .runtime_folder = argv[SUPERVISOR_RUNTIME_FOLDER] },
		.name = argv[SUPERVISOR_NAME],
		.folder = argv[SUPERVISOR_FOLDER],
		.home = argv[SUPERVISOR_HOME] });
}
