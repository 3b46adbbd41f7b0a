#include "runtime/control/attach.h"

#include <errno.h>

#include "runtime/control/module_entry.h"
#include "runtime/control/setup.h"
#include "runtime/hooks/hooks.h"
#include "runtime/hooks/sampling.h"
#include "runtime/hooks/switching.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"

enum {
	STACK_BYTES = 128 << 10
};

struct entry_call {
	attach_entry *entry;
	const struct attach_head *head;
	struct attach_anchor *anchor;
	long result;
};

static void run_entry(void *argument)
{
	struct entry_call *call = argument;

	call->result = call->entry(call->head, call->anchor);
}

long attach_run_aside(attach_entry *entry, const struct attach_head *head,
		      struct attach_anchor *anchor)
{
	struct entry_call call = { entry, head, anchor, -ENOMEM };
	char *stack = kernel_allocate(STACK_BYTES);

	if (stack)
		machine_run_on_stack(&call, run_entry, stack + STACK_BYTES);
	kernel_free(stack, STACK_BYTES);
	return call.result;
}

const struct attach_order *attach_order_of(const struct attach_head *head)
{
	const struct attach_order *order = (const struct attach_order *)head;
	bool is_known = order->bytes == sizeof *order;

	for (size_t i = 0; i < sizeof ATTACH_VERSION; i++)
		is_known &= order->version[i] == ATTACH_VERSION[i];
	return is_known ? order : NULL;
}

static bool has_lagging_thread(void)
{
	for (const struct recorder *each = wipe_on_fork.recorders; each; each = each->next)
		if (each->holder && each->image.attachments != process.attachments)
			return true;
	return false;
}

/*
 * A thread that was preempted in a probe may hold addresses in any earlier buffers, so those are
 * never unmapped. The new ones take the place of the last but one.
 */
static void replace_buffers(struct buffers *buffers)
{
	static struct buffers older;

	switching_cut_off(wipe_on_fork.recorders);
	if (older.bytes == buffers->bytes && !has_lagging_thread())
		buffers_move(buffers, older.gate);
	older = process.buffers;
	process_use_buffers(buffers);
}

/* The threads find a new image, and leave the old one as they would after a fork. */
static void begin_image(uint64_t ticks)
{
	uint32_t forks = wipe_on_fork.image.forks;

	process.parent_pid = 0;
	wipe_on_fork.image = process_begin_image(ticks);
	wipe_on_fork.image.forks = forks;
	wipe_on_fork.timed_calls = 0;
	process.parent_pid = wipe_on_fork.image.pid;
}

static void take_order(const struct attach_order *order, struct buffers *buffers,
		       uint64_t asked_ticks)
{
	replace_buffers(buffers);
	process.settings = order->settings;
	__builtin_memcpy(process.options, order->options, sizeof process.options);
	clock_join(&order->status);
	process.clock = order->status.clock;
	process.pid_namespace = order->pid_namespace;
	process.writes_files = true;
	process.counting = COUNTING_NOT_YET;
	process.attachments++;
	setup_modes_and_backends();
	process.attaching_tid = kernel_call(SYS_gettid);
	process.attached_ticks = UINT64_MAX;
	begin_image(asked_ticks);
}

long attach_begin(const struct attach_head *head, struct attach_anchor *anchor)
{
	const struct attach_order *order = attach_order_of(head);
	struct buffers buffers;

	if (!order)
		return -ATTACH_OTHER_VERSION;

	uint64_t mask = control_begin_change();

	switching_follow_writer();

	long result = process.control || process.provider || wipe_on_fork.collection
			      ? -ATTACH_IS_BUSY
			      : buffers_join(&buffers, &order->buffers);

	if (!result)
		take_order(order, &buffers, anchor->asked_ticks);
	process_unlock();
	if (!result && !process.cost.total)
		probe_cost_measure(hooks_install);
	/* Later recordings may count, and then need what this adds to every site. */
	if (!result)
		sampling_allow(NULL);
	process_lock();
	control_end_change(mask);
	for (struct module_state *each = anchor->modules; each && !result; each = each->next) {
		if (each->detach)
			control_announce_module(&each->module);
		else
			control_take_module(each);
	}
	if (!result)
		process.attached_ticks = clock_ticks();
	return result;
}

long attach_begin_aside(const struct attach_head *head, struct attach_anchor *anchor)
{
	return attach_run_aside(attach_begin, head, anchor);
}
