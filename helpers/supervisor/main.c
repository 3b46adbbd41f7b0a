/*
 * Sets a private LTTng session up, and takes it down whatever happens to `record`.
 *
 * Its standard input is a line to `record`. It sends a struct error down that, empty if all is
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

#include "common/format/session_shm.h"
#include "converters/io/dir_tree.h"
#include "helpers/supervisor/child.h"
#include "helpers/supervisor/control.h"
#include "helpers/supervisor/daemon.h"
#include "helpers/supervisor/metadata_room.h"

enum {
	LINE = STDERR_FILENO + 1,
	DISK_CHECK_MS = 500
};

struct keeper {
	const struct session_plan *plan;
	struct ledger *ledger;
	struct child daemon;
	struct child forwarder;
	int new_processes; /* from metadata_room_open() */
	bool is_disk_full;
};

/* Whoever reads the output of `record` must not have to wait for this process. */
static void detach(void)
{
	sigset_t none;

	setsid();
	umask(S_IRWXG | S_IRWXO);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	dup3(STDIN_FILENO, LINE, O_CLOEXEC);
	closefrom(LINE + 1);
	int null = open("/dev/null", O_RDWR);

	for (int fd = 0; fd < LINE; fd++)
		dup2(null, fd);
	if (null > LINE)
		close(null);
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	signal(SIGTERM, SIG_IGN); /* it ends when `record` does */
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

static int make_spool(struct keeper *keeper, struct error *error)
{
	const struct session_plan *plan = keeper->plan;
	g_autofree char *spool = g_build_filename(plan->folder, SPOOL_FOLDER, NULL);
	g_autofree char *ledger = g_build_filename(plan->folder, LEDGER_FILE, NULL);

	if (mkdir(spool, 0700) != 0 || !(keeper->ledger = ledger_map(ledger, true, false)))
		return error_set(error, errno, "cannot write in %s", plan->folder);
	keeper->ledger->mode = plan->request.events ? LEDGER_RECORD_EVENTS : LEDGER_RECORD_PACKED;
	return 0;
}

static int start_forwarder(struct keeper *keeper, struct error *error)
{
	const struct session_plan *plan = keeper->plan;
	g_autofree char *program =
		g_build_filename(plan->request.runtime_folder, FORWARDER_FILE, NULL);

	if (access(program, X_OK) != 0)
		return error_set(error, errno, "cannot run %s", program);
	if (child_fork(&keeper->forwarder, SIGKILL)) {
		g_setenv("LTTNG_UST_ALLOW_BLOCKING", "1", TRUE);
		g_setenv("LTTNG_UST_REGISTER_TIMEOUT", "-1", TRUE);
		execl(program, program, plan->folder, NULL);
		_exit(127);
	}
	for (int ms = 0; ms < PATIENCE_MS && !keeper->ledger->ready; ms++)
		if (child_ended(&keeper->forwarder, 1))
			return error_set(error, 0, "%s failed; is LTTng-UST installed?", program);
	if (!keeper->ledger->ready || keeper->ledger->unwanted)
		return error_set(error, 0, "LTTng could not set up its buffers%s",
				 plan->request.url ? ", or the relay does not answer"
						   : "; is there room in /dev/shm?");
	return 0;
}

static int set_up(struct keeper *keeper, struct error *error)
{
	const struct session_plan *plan = keeper->plan;

	g_setenv("LTTNG_HOME", plan->home, TRUE);
	g_unsetenv("LD_PRELOAD");
	if (make_spool(keeper, error) < 0 || daemon_start(&keeper->daemon, plan, error) < 0 ||
	    control_start(plan, error) < 0 || start_forwarder(keeper, error) < 0)
		return -1;
	keeper->new_processes = metadata_room_open(plan);
	return 0;
}

static void wait_for_program(struct keeper *keeper)
{
	struct pollfd waits[] = { { .fd = LINE, .events = POLLIN },
				  { .fd = keeper->new_processes, .events = POLLIN } };
	struct ledger *ledger = keeper->ledger;

	while (TEMP_FAILURE_RETRY(poll(waits, G_N_ELEMENTS(waits), -1)) > 0 && !waits[0].revents)
		keeper->is_disk_full |= !metadata_room_extend(keeper->plan, keeper->new_processes);
	TEMP_FAILURE_RETRY(recv(LINE, &ledger->reaped, sizeof ledger->reaped, 0));
}

static bool drain(struct keeper *keeper)
{
	uint64_t heartbeat = 0;

	keeper->ledger->finish = true;
	for (int idle_ms = 0; !child_ended(&keeper->forwarder, 1); idle_ms++) {
		if (heartbeat != keeper->ledger->heartbeat)
			idle_ms = 0;
		heartbeat = keeper->ledger->heartbeat;
		if (idle_ms > PATIENCE_MS || child_ended(&keeper->daemon, 0) ||
		    (idle_ms == DISK_CHECK_MS && daemon_filled_disk(keeper->plan)))
			return false;
	}
	return true;
}

static int finish_session(struct keeper *keeper, struct error *trouble)
{
	const struct session_plan *plan = keeper->plan;
	const char *culprit = plan->request.url ? "the relay" : "LTTng's consumer daemon";
	bool drained = drain(keeper);
	uint32_t losses = keeper->ledger->session_losses;

	if (child_ended(&keeper->daemon, 0))
		return error_set(trouble, 0, "lttng-sessiond died while the program ran");
	if (!drained || losses & SESSION_STALLED)
		return error_set(trouble, 0, "%s stopped taking events", culprit);
	if (control_finish(plan, trouble) < 0)
		return -1;
	if (keeper->forwarder.status != 0)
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

static void take_down(struct keeper *keeper)
{
	child_kill(&keeper->forwarder);
	daemon_stop(&keeper->daemon, keeper->plan);
	folder_remove(keeper->plan->folder);
}

static int keep(const struct session_plan *plan)
{
	struct keeper keeper = { .plan = plan };
	struct lttng_outcome outcome = { 0 };

	detach();
	if (set_up(&keeper, &outcome.trouble) < 0) {
		take_down(&keeper);
		send(LINE, &outcome.trouble, sizeof outcome.trouble, MSG_NOSIGNAL);
		return 1;
	}
	struct ledger *ledger = keeper.ledger;

	send(LINE, &outcome.trouble, sizeof outcome.trouble, MSG_NOSIGNAL);
	wait_for_program(&keeper);
	finish_session(&keeper, &outcome.trouble);
	keeper.is_disk_full |= daemon_filled_disk(plan);
	if (keeper.is_disk_full) {
		outcome.losses = mark_full_disk(plan);
		/* Whatever else went wrong follows from that. */
		outcome.trouble = (struct error){ "" };
	}
	take_down(&keeper);
	metadata_room_release(plan, keeper.is_disk_full);
	for (int i = 0; i < LEDGER_SLOTS; i++) {
		outcome.calls += ledger->slots[i].calls;
		outcome.is_in_doubt |= ledger->slots[i].unsettled != 0;
	}
	outcome.bytes = plan->request.output ? folder_bytes(plan->request.output) : 0;
	outcome.modules = ledger->modules;
	outcome.losses |= ledger->trace_losses;
	send(LINE, &outcome, sizeof outcome, MSG_NOSIGNAL);
	return 0;
}

int main(int argc, char **argv)
{
	if (argc != KEEPER_ARGUMENT_COUNT) {
		g_printerr(KEEPER_FILE " is for 'ctrace record --lttng' to run\n");
		return 2;
	}
	return keep(&(struct session_plan){
		.request = { .events = *argv[KEEPER_EVENTS],
			     .output = *argv[KEEPER_OUTPUT] ? argv[KEEPER_OUTPUT] : NULL,
			     .url = *argv[KEEPER_URL] ? argv[KEEPER_URL] : NULL,
			     .runtime_folder = argv[KEEPER_RUNTIME_FOLDER] },
		.name = argv[KEEPER_NAME],
		.folder = argv[KEEPER_FOLDER],
		.home = argv[KEEPER_HOME] });
}
