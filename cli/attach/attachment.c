#include "cli/attach/attachment.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/shm.h>
#include <unistd.h>

#include "cli/attach/order.h"
#include "cli/attach/request.h"
#include "cli/installation.h"
#include "runtime/machine/machine.h"
#include "runtime/session/installed.h"

enum {
	FIRST_POLL_NS = 500000,
	LONGEST_POLL_NS = 20000000,
	WAITING_POLL_NS = 200000000, /* each writes to a process that runs no probe */
};

struct attachment {
	const struct settings *settings;
	uint32_t count;
	struct attached_process {
		struct target target;
		struct ctrace_segment order;
		enum request_result result;
	} processes[MAX_ATTACHED_PROCESSES];
};

/* The buffers must be made where the process can find them. */
static int enter_ipc_namespace(const struct target *target, bool may_move, struct error *error)
{
	int pid = target->pid;
	g_autofree char *path = g_strdup_printf("/proc/%d/ns/ipc", target->task);

	if (namespace_of(target->task, "ipc") == namespace_of(0, "ipc"))
		return 0;
	if (!may_move)
		return error_set(error, 0,
				 "process %d is in another IPC namespace than the first; record it "
				 "by itself",
				 pid);

	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool has_entered = fd >= 0 && setns(fd, CLONE_NEWIPC) == 0;

	if (fd >= 0)
		close(fd);
	return has_entered ? 0
			   : error_set(error, 0,
				       "process %d is in another IPC namespace, which you may not "
				       "enter; use sudo, or run ctrace in its container",
				       pid);
}

struct attachment *attachment_open(const struct settings *settings, struct error *error)
{
	struct attachment *attachment = g_new0(struct attachment, 1);
	int result = PROBE_IS_X86_64
			     ? 0
			     : error_set(error, 0,
					 "--pid needs the x86-64 probe; start the program under "
					 "'ctrace record --paused' instead");

	attachment->settings = settings;
	for (uint32_t i = 0; i < settings->pids.count && !result; i++) {
		struct target *target = &attachment->processes[attachment->count++].target;

		result = target_open(target, settings->pids.all[i], error) ||
			 enter_ipc_namespace(target, i == 0, error) ||
			 request_check(target, settings->trusts_seccomp, error);
	}
	if (result)
		g_clear_pointer(&attachment, attachment_free);
	return attachment;
}

int attachment_prepare(struct attachment *attachment, const struct recording *recording,
		       const struct buffers *buffers, const char *options, struct error *error)
{
	g_autofree char *libraries = installation_library_folder();
	g_autofree struct attach_order *order = g_new(struct attach_order, 1);
	char image[PATH_MAX];

	*order = (struct attach_order){ .bytes = sizeof *order,
					.version = ATTACH_VERSION,
					.buffers = buffers->segment,
					.status = *recording->status,
					.settings = *attachment->settings };
	recording->status->modes |= MODE_ATTACHED;
	g_strlcpy(order->options, options, sizeof order->options);
	if (installed_file(image, libraries, ATTACH_IMAGE_FILE, error))
		return -1;
	for (uint32_t i = 0; i < attachment->count; i++) {
		struct attached_process *process = &attachment->processes[i];

		order_share_segment(&process->target, (int)buffers->segment.id);
		if (order_create(&process->target, order, image, &process->order, error))
			return -1;
	}
	return 0;
}

/* Returns how many processes may yet answer, or -1. */
static int ask_all(struct attachment *attachment, const struct buffers *buffers,
		   struct error *error)
{
	int waiting = 0;

	for (uint32_t i = 0; i < attachment->count; i++) {
		struct attached_process *process = &attachment->processes[i];

		if (target_has_ended(&process->target) || target_has_executed(&process->target))
			continue;
		if (process->result == REQUEST_WAITS)
			process->result = request_make(&process->target, &process->order, error);
		else if (request_is_forgotten(&process->target, &process->order))
			buffers_lose(buffers, LOSS_MODULES_RELOADED);
		if (process->result == REQUEST_FAILED)
			return -1;
		waiting += process->result == REQUEST_WAITS;
	}
	return waiting;
}

/* Beside this process and the writer. A child may outlive the process that was attached to. */
static bool have_users(const struct buffers *buffers)
{
	struct shmid_ds segment;

	return shmctl((int)buffers->segment.id, IPC_STAT, &segment) == 0 && segment.shm_nattch > 2;
}

static void look_for_exec(const struct attachment *attachment, const struct buffers *buffers)
{
	for (uint32_t i = 0; i < attachment->count; i++)
		if (target_has_executed(&attachment->processes[i].target))
			buffers_lose(buffers, LOSS_PROGRAM_REPLACED);
}

static void say_how_to_stop(const struct attachment *attachment)
{
	if (!attachment->settings->duration_ns)
		fprintf(stderr, "ctrace: attached; press Ctrl-C to stop\n");
}

int attachment_record(struct attachment *attachment, const struct buffers *buffers,
		      void (*tick)(void *context), void *context, struct error *error)
{
	sigset_t stopping;
	int waiting = 0;

	sigemptyset(&stopping);
	sigaddset(&stopping, SIGINT);
	sigaddset(&stopping, SIGTERM);
	sigaddset(&stopping, SIGHUP);
	sigprocmask(SIG_BLOCK, &stopping, NULL);
	for (long poll_ns = FIRST_POLL_NS; buffers_have_writer(buffers); poll_ns *= 2) {
		waiting = ask_all(attachment, buffers, error);

		bool is_over = waiting < 0 || (!waiting && !have_users(buffers));

		look_for_exec(attachment, buffers);
		if (is_over)
			break;
		if (poll_ns == FIRST_POLL_NS)
			say_how_to_stop(attachment);
		poll_ns = MIN(poll_ns, waiting ? WAITING_POLL_NS : LONGEST_POLL_NS);
		if (sigtimedwait(&stopping, NULL, &(struct timespec){ .tv_nsec = poll_ns }) > 0)
			break;
		tick(context);
	}
	for (uint32_t i = 0; i < attachment->count; i++)
		if (attachment->processes[i].result == REQUEST_WAITS)
			request_withdraw(&attachment->processes[i].target,
					 &attachment->processes[i].order);
	return MIN(waiting, 0);
}

void attachment_free(struct attachment *attachment)
{
	for (uint32_t i = 0; attachment && i < attachment->count; i++)
		target_close(&attachment->processes[i].target);
	g_free(attachment);
}
