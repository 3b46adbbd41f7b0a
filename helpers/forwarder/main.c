/*
 * ctrace-forwarder FOLDER: sends the recordings in FOLDER's spool to LTTng as packed events.
 *
 * Because this is a process of its own, the traced program runs none of LTTng's code, and the last
 * calls of a quiet thread or a dead process are sent like any others.
 */
#include <signal.h>
#include <stdio.h>
#include <sys/random.h>

#include "common/process/daemonize.h"
#include "converters/io/dir_tree.h"
#include "helpers/forwarder/listening.h"
#include "helpers/forwarder/packed_events.h"
#include "helpers/forwarder/sender.h"

enum {
	BUSY_BYTES = 64 << 10,
	BUSY_PAUSE_MS = 2,
	IDLE_PAUSE_MS = 20,
	PROGRESS_NS = 1000000000,
};

static const int64_t nothing_unsent = INT64_MAX;

static int64_t now_ns(const struct sender *sender)
{
	return (int64_t)monotonic_ns() + sender->epoch_ns;
}

/* Closes the descriptors inherited from the traced program, before LTTng-UST opens its own. */
static void leave_program(int argc, char **argv, char **variables)
{
	(void)argv;
	(void)variables;
	/*
	 * The forwarder ends after the program. A SIGTERM sent to both must not lose the last
	 * calls.
	 */
	if (argc == 2)
		daemonize(false, (const int[]){ SIGTERM, 0 });
}

__attribute__((used,
	       section(".preinit_array"))) static void (*const preinit)(int, char **,
									char **) = leave_program;

static bool has_users(const char *session_shm_path)
{
	int fd = open(session_shm_path, O_RDONLY | O_CLOEXEC);
	bool locked = fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0;

	if (fd >= 0)
		close(fd);
	return locked;
}

/* Returns whether it caught up. */
static bool send_round(struct sender *sender)
{
	static int64_t progress_ns;
	struct session_shm *shm = sender->shm;
	uint32_t flushes = __atomic_load_n(&shm->flushes_asked, __ATOMIC_SEQ_CST);

	listening_update(sender);
	sender->flushes_writers |= flushes != shm->flushes_done;
	sender->is_awaited = sender->is_final || flushes != shm->flushes_done;
	sender->now_ns = now_ns(sender);
	sender->unsent_since_ns = nothing_unsent;
	sender->bytes = 0;
	spool_send(sender);
	sender->flushes_writers = false;
	sender->sent_until_ns =
		MAX(sender->sent_until_ns, MIN(sender->now_ns, sender->unsent_since_ns));
	if (sender->bytes || sender->now_ns - progress_ns > PROGRESS_NS) {
		sender_tell_progress(sender);
		progress_ns = sender->now_ns;
	}
	shm->heartbeat++;
	if (sender->unsent_since_ns == nothing_unsent)
		shm->flushes_done = flushes;
	return sender->unsent_since_ns == nothing_unsent;
}

static void rest(const struct sender *sender)
{
	const struct session_shm *shm = sender->shm;
	long pause_ms = sender->bytes > BUSY_BYTES ? BUSY_PAUSE_MS
			: shm->unwanted            ? UNWANTED_ROUND_MS
						   : IDLE_PAUSE_MS;

	if (!shm->finish)
		syscall(SYS_futex, &shm->flushes_asked, FUTEX_WAIT, shm->flushes_done,
			&(struct timespec){ .tv_nsec = pause_ms * 1000000 });
}

/*
 * Sends only what was recorded up to now, since a child that outlives the program may never pause.
 */
static void finish(struct sender *sender)
{
	struct session_shm *shm = sender->shm;
	int64_t end_ns = now_ns(sender);
	uint64_t events = 0;

	shm->finish = true; /* so no session's start waits for this process */
	sender->flushes_writers = true;
	while (!send_round(sender) && sender->sent_until_ns < end_ns + PROGRESS_NS)
		continue;
	sender->is_final = true;
	if (!send_round(sender))
		shm->session_losses |= SESSION_OUTLIVED;
	if (shm->mode == SESSION_SHM_OWN_SESSION)
		return;
	for (int i = 0; i < SESSION_SHM_SLOTS; i++)
		events += shm->slots[i].events;
	lttng_ust_tracepoint(ctrace_packed, end, events, shm->session_losses, shm->modules,
			     &shm->reaped);
}

int main(int argc, char **argv)
{
	if (argc != 2 || *argv[1] != '/') {
		fputs("ctrace-forwarder is started by ctrace; see 'ctrace record --help'\n",
		      stderr);
		return 2;
	}
	g_autofree char *session_shm_path = g_build_filename(argv[1], SESSION_SHM_FILE, NULL);
	g_autofree char *spool_path = g_build_filename(argv[1], SPOOL_FOLDER, NULL);
	struct session_shm *shm = session_shm_map(session_shm_path, false, false);
	struct sender sender = { .shm = shm,
				 .epoch_ns = real_time_minus(CLOCK_MONOTONIC, system_clock_ns),
				 .spool = spool_path,
				 .recordings = g_hash_table_new(g_str_hash, g_str_equal),
				 .records = g_byte_array_sized_new(BUSY_BYTES),
				 .chunk = g_byte_array_new() };

	if (!shm || getrandom(&sender.id, sizeof sender.id, 0) != sizeof sender.id)
		return 1;
	bool own_session = shm->mode == SESSION_SHM_OWN_SESSION;

	(void)!chdir("/");
	/* `record` starts the program only when all is ready. */
	sender.sent_until_ns = own_session ? shm->begin_ns : now_ns(&sender);
	if (own_session)
		listening_await_starts(shm);
	else
		lttng_ust_tracepoint(ctrace_packed, begin, shm->mode == SESSION_SHM_RECORD_PACKED);
	sender_tell_progress(&sender);
	listening_update(&sender);
	shm->ready = true;
	while (own_session ? has_users(session_shm_path) : !shm->finish)
		if (send_round(&sender))
			rest(&sender);
	if (!own_session && has_users(session_shm_path))
		shm->session_losses |= SESSION_OUTLIVED;
	finish(&sender);
	if (own_session)
		dir_tree_remove(argv[1]);
	return 0;
}
