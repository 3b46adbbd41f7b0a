#include "cli/attach/request.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/shm.h>
#include <unistd.h>

#include "runtime/session/attach_order.h"
#include "runtime/session/buffers.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/proc.h"

enum {
	LOCK_RETRY_US = 50,
	LOCK_RETRIES = 200,
	MAX_MODULES = 1 << 16,
};

#define WRITE_FIELD(target, address, type, field, ...)                                             \
	target_write(target, (address) + offsetof(struct type, field),                             \
		     &(__typeof__(((struct type *)0)->field)){ __VA_ARGS__ },                      \
		     sizeof((struct type *)0)->field)

static bool is_live(const struct ctrace_segment *segment)
{
	struct buffers buffers = { 0 };
	long result = buffers_join(&buffers, segment);
	bool is_on = result == 0 && control_state(buffers.header->control) != BUFFERS_ABSENT;

	buffers_unmap(&buffers);
	return is_on || result == -EACCES;
}

static int check_unrecorded(struct target *target, struct error *error)
{
	struct module_state state = { 0 };
	struct ctrace_hooks hooks = { 0 };

	target_read(target, target->module, &state, sizeof state);
	target_read(target, (uintptr_t)state.module.hooks, &hooks, sizeof hooks);
	if (!hooks.buffers.token && hooks.mode != CTRACE_MODE_OFF)
		return error_set(error, 0,
				 "process %d is already being recorded, by LTTng or through "
				 "ctrace_start(); read that recording instead",
				 target->pid);
	return hooks.buffers.token && is_live(&hooks.buffers) ? target_refuse_as_busy(target, error)
							      : 0;
}

/* Only a stop, which would interrupt the process, lets anyone read what its filters allow. */
static bool has_further_filters(int pid)
{
	g_autofree char *tasks = g_strdup_printf("/proc/%d/task", pid);
	g_autoptr(GDir) folder = g_dir_open(tasks, 0, NULL);
	int64_t own = 0;

	proc_numbers_of("/proc/self/status", "Seccomp_filters:", &own, 1);
	for (const char *name; folder && (name = g_dir_read_name(folder));) {
		g_autofree char *path = g_build_filename(tasks, name, "status", NULL);
		int64_t mode = 0, count = 0;

		proc_numbers_of(path, "Seccomp:", &mode, 1);
		proc_numbers_of(path, "Seccomp_filters:", &count, 1);
		if (mode && (!count || count != own))
			return true;
	}
	return false;
}

int request_check(struct target *target, bool trusts_seccomp, struct error *error)
{
	if (check_unrecorded(target, error))
		return -1;
	if (!trusts_seccomp && has_further_filters(target->pid))
		return error_set(error, 0,
				 "process %d has a seccomp filter, which might kill it. Add "
				 "--trust-seccomp if it allows shmat, shmctl, shmdt, memfd_create, "
				 "write, close, mremap, madvise and getppid, as Docker's and "
				 "systemd's @system-service do",
				 target->pid);
	return 0;
}

/* Keeps modules from coming and going. Returns false, and lets them, if the lock stays taken. */
static bool hold_modules(const struct target *target, uintptr_t at, int segment,
			 struct attach_anchor *anchor)
{
	WRITE_FIELD(target, at, attach_anchor, request, ATTACH_PREPARING, segment);
	for (int tries = 0; tries < LOCK_RETRIES && target_read(target, at, anchor, sizeof *anchor);
	     tries++) {
		if (!anchor->lock)
			return anchor->request.phase == ATTACH_PREPARING;
		g_usleep(LOCK_RETRY_US);
	}
	WRITE_FIELD(target, at, attach_anchor, request, ATTACH_READY, segment);
	return false;
}

/*
 * Returns how many of the gates that an attachment sets lack this value, and with `writes` sets
 * them. A gate that is not the stub's may be shared. If it opens, its recording is over anyway.
 */
static int visit_gates(const struct target *target, const struct attach_anchor *anchor,
		       uint8_t value, bool writes)
{
	struct module_state state = { .next = anchor->modules };
	struct ctrace_hooks hooks;
	int differing = 0;

	for (int count = 0;
	     state.next && count < MAX_MODULES &&
	     target_read(target, (uintptr_t)state.next, &state, sizeof state) &&
	     target_read(target, (uintptr_t)state.module.hooks, &hooks, sizeof hooks);
	     count++) {
		uint8_t gate = !value;

		if (hooks.hook[CTRACE_HOOK_ENTER] != state.module.stub &&
		    !(value && hooks.buffers.token && !is_live(&hooks.buffers)))
			continue;
		target_read(target, (uintptr_t)state.module.gate, &gate, sizeof gate);
		differing += gate != value;
		if (writes)
			target_write(target, (uintptr_t)state.module.gate, &value, sizeof value);
	}
	return differing;
}

static enum request_result explain(const struct target *target, int cause, struct error *error)
{
	int pid = target->pid;
	const char *advice = NULL;

	/* The recording may be over by the process's next probe. */
	if (!cause || cause == EIDRM)
		return REQUEST_TAKEN;
	if (cause == ATTACH_IS_BUSY)
		return target_refuse_as_busy(target, error);
	if (cause == ATTACH_OTHER_VERSION)
		advice = "it has the runtime of another version of ctrace; use that one, or "
			 "restart it";
	else if (cause == ATTACH_NO_KEYS)
		advice = "it has used up the first 32 pthread keys; start it under 'ctrace record "
			 "--paused'";
	else if (cause == EMFILE || cause == ENFILE)
		advice = "it has no file descriptor left, and needs one for a moment; try again";
	else if (cause == ENOMEM)
		advice = "it has no memory left; try a smaller --buffer-size";
	else if (cause == EACCES || cause == EPERM || cause == ENOSYS)
		advice = "a sandbox keeps it from mapping shared memory or code; start it under "
			 "'ctrace record --paused'";
	return advice ? error_set(error, 0, "cannot attach to process %d: %s", pid, advice)
		      : error_set(error, cause, "cannot attach to process %d", pid);
}

static bool has_been_read(const struct ctrace_segment *order)
{
	struct shmid_ds segment;

	return shmctl((int)order->id, IPC_STAT, &segment) == 0 && segment.shm_lpid != getpid();
}

enum request_result request_make(struct target *target, const struct ctrace_segment *order,
				 struct error *error)
{
	uintptr_t at = target_anchor(target);
	struct attach_anchor anchor;

	if (!at || !target_read(target, at, &anchor, sizeof anchor))
		return REQUEST_WAITS;
	if (anchor.answered_token == order->token)
		return explain(target, (int)-anchor.answer, error);
	/* The answer has gone with the last module. */
	if (anchor.token != order->token && !anchor.runtime && has_been_read(order))
		return REQUEST_TAKEN;
	/* Probes ignore a request while it is being made again, and their calls would be lost. */
	if (anchor.token == order->token && anchor.request.phase == ATTACH_READY &&
	    !visit_gates(target, &anchor, 1, false))
		return REQUEST_WAITS;
	if (!hold_modules(target, at, (int)order->id, &anchor))
		return REQUEST_WAITS;

	bool is_answered = anchor.answered_token == order->token;

	if (!is_answered) {
		visit_gates(target, &anchor, 1, true);
		if (anchor.token != order->token)
			WRITE_FIELD(target, at, attach_anchor, asked_ticks, clock_checked_ticks());
		WRITE_FIELD(target, at, attach_anchor, token, order->token);
	}
	WRITE_FIELD(target, at, attach_anchor, request, is_answered ? ATTACH_NONE : ATTACH_READY,
		    (int)order->id);
	return REQUEST_WAITS;
}

bool request_is_forgotten(struct target *target, const struct ctrace_segment *order)
{
	uintptr_t at = target_anchor(target);
	struct attach_anchor anchor;

	return at && target_read(target, at, &anchor, sizeof anchor) && anchor.modules &&
	       !anchor.runtime && anchor.answered_token != order->token &&
	       target_anchor(target) == at;
}

void request_withdraw(struct target *target, const struct ctrace_segment *order)
{
	uintptr_t at = target_anchor(target);
	struct attach_anchor anchor;

	if (!at || !hold_modules(target, at, (int)order->id, &anchor))
		return;
	visit_gates(target, &anchor, 0, true);
	WRITE_FIELD(target, at, attach_anchor, request, ATTACH_NONE, 0);
}
