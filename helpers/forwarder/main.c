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
#include "helpers/forwarder/forwarder.h"
#include "helpers/forwarder/listening.h"
#include "helpers/forwarder/packed_events.h"

enum {
	BUSY_BYTES = 64 << 10,
	BUSY_PAUSE_MS = 2,
	IDLE_PAUSE_MS = 20,
	PROGRESS_NS = 1000000000,
};

static const int64_t nothing_unsent = INT64_MAX;

static int64_t now_ns(const struct forwarder *forwarder)
{
	return (int64_t)monotonic_ns() + forwarder->epoch_ns;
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
static bool send_round(struct forwarder *forwarder)
{
	static int64_t progress_ns;
	struct session_shm *shm = forwarder->shm;
	uint32_t flushes = __atomic_load_n(&shm->flushes_asked, __ATOMIC_SEQ_CST);

	listening_update(forwarder);
	forwarder->flushes_writers |= flushes != shm->flushes_done;
	forwarder->is_awaited = forwarder->is_final || flushes != shm->flushes_done;
	forwarder->now_ns = now_ns(forwarder);
	forwarder->unsent_since_ns = nothing_unsent;
	forwarder->bytes = 0;
	spool_send(forwarder);
	forwarder->flushes_writers = false;
	forwarder->sent_until_ns =
		MAX(forwarder->sent_until_ns, MIN(forwarder->now_ns, forwarder->unsent_since_ns));
	if (forwarder->bytes || forwarder->now_ns - progress_ns > PROGRESS_NS) {
		forwarder_tell_progress(forwarder);
		progress_ns = forwarder->now_ns;
	}
	shm->heartbeat++;
	if (forwarder->unsent_since_ns == nothing_unsent)
		shm->flushes_done = flushes;
	return forwarder->unsent_since_ns == nothing_unsent;
}

static void rest(const struct forwarder *forwarder)
{
	const struct session_shm *shm = forwarder->shm;
	long pause_ms = forwarder->bytes > BUSY_BYTES ? BUSY_PAUSE_MS
			: shm->unwanted               ? UNWANTED_ROUND_MS
						      : IDLE_PAUSE_MS;

	if (!shm->finish)
		syscall(SYS_futex, &shm->flushes_asked, FUTEX_WAIT, shm->flushes_done,
			&(struct timespec){ .tv_nsec = pause_ms * 1000000 });
}

/*
 * Sends only what was recorded up to now, since a child that outlives the program may never pause.
 */
static void finish(struct forwarder *forwarder)
{
	struct session_shm *shm = forwarder->shm;
	int64_t end_ns = now_ns(forwarder);
	uint64_t events = 0;

	shm->finish = true; /* so no session's start waits for this process */
	forwarder->flushes_writers = true;
	while (!send_round(forwarder) && forwarder->sent_until_ns < end_ns + PROGRESS_NS)
		continue;
	forwarder->is_final = true;
	if (!send_round(forwarder))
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
	struct forwarder forwarder = { .shm = shm,
				       .epoch_ns =
					       real_time_minus(CLOCK_MONOTONIC, system_clock_ns),
				       .spool = spool_path,
				       .recordings = g_hash_table_new(g_str_hash, g_str_equal),
				       .records = g_byte_array_sized_new(BUSY_BYTES),
				       .chunk = g_byte_array_new() };

	if (!shm || getrandom(&forwarder.id, sizeof forwarder.id, 0) != sizeof forwarder.id)
		return 1;
	bool own_session = shm->mode == SESSION_SHM_OWN_SESSION;

	(void)!chdir("/");
	/* `record` starts the program only when all is ready. */
	forwarder.sent_until_ns = own_session ? shm->begin_ns : now_ns(&forwarder);
	if (own_session)
		listening_await_starts(shm);
	else
		lttng_ust_tracepoint(ctrace_packed, begin, shm->mode == SESSION_SHM_RECORD_PACKED);
	forwarder_tell_progress(&forwarder);
	listening_update(&forwarder);
	shm->ready = true;
	while (own_session ? has_users(session_shm_path) : !shm->finish)
		if (send_round(&forwarder))
			rest(&forwarder);
	if (!own_session && has_users(session_shm_path))
		shm->session_losses |= SESSION_OUTLIVED;
	finish(&forwarder);
	if (own_session)
		dir_tree_remove(argv[1]);
	return 0;
}
