#include "runtime/store/process.h"

#include <linux/futex.h>
#include <sys/param.h>

#include "common/format/clock.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"

enum {
	UNLOCKED,
	LOCKED,
	AWAITED
};

static const uint64_t no_epoch;

struct process_state process = { .epoch = &no_epoch };
struct wipe_on_fork wipe_on_fork;

/* Waiters sleep: hundreds of new threads that polled would starve the holder. */
void process_lock(void)
{
	uint32_t state = UNLOCKED;

	if (__atomic_compare_exchange_n(&wipe_on_fork.lock, &state, LOCKED, false, __ATOMIC_ACQUIRE,
					__ATOMIC_RELAXED))
		return;
	while (__atomic_exchange_n(&wipe_on_fork.lock, AWAITED, __ATOMIC_ACQUIRE) != UNLOCKED)
		kernel_call(SYS_futex, &wipe_on_fork.lock, FUTEX_WAIT_PRIVATE, AWAITED, NULL);
}

void process_unlock(void)
{
	if (__atomic_exchange_n(&wipe_on_fork.lock, UNLOCKED, __ATOMIC_RELEASE) == AWAITED)
		kernel_call(SYS_futex, &wipe_on_fork.lock, FUTEX_WAKE_PRIVATE, 1);
}

/* The process may be in a new time namespace, or the clock may just have been set. */
static void check_clocks(const struct buffers *buffers)
{
	if (!clock_agrees_with(buffers->header->clock_offsets) &&
	    buffers_await_round(buffers, NS_PER_SECOND) &&
	    !clock_agrees_with(buffers->header->clock_offsets))
		clock_shift_to(buffers->header->clock_offsets);
}

static uint32_t claim_entry(const struct buffers *buffers, uint32_t pid)
{
	for (uint32_t i = 0; i < buffers->count; i++)
		if (buffers_claim_entry(&buffers->processes[i].pid, pid,
					&buffers->header->process_count, i))
			return i + 1;
	process_lose(LOSS_BUFFERS_FULL);
	return 0;
}

struct process_image process_begin_image(uint64_t latest_ticks)
{
	static uint32_t images;
	const struct buffers *buffers = &process.buffers;
	bool is_forked = process.parent_pid;
	uint32_t pid = kernel_call(SYS_getpid);

	if ((is_forked || process.attachments) && buffers->header)
		check_clocks(buffers);

	uint64_t now = clock_checked_ticks();
	struct process_image image = {
		.pid = pid,
		.parent_pid = is_forked ? process.parent_pid : kernel_call(SYS_getppid),
		.begin_ticks = MIN(now, latest_ticks),
		.number = process.writes_files ? claim_entry(buffers, pid) : 0,
		.attachments = process.attachments,
		.forks = images++
	};

	/* The number of a new namespace cannot be asked for, but any other will do. */
	if (is_forked && pid == 1)
		process.pid_namespace = image.begin_ticks | 1;
	if (!image.number)
		return image;

	struct buffers_process *entry = &buffers->processes[image.number - 1];

	entry->pid_namespace = process.pid_namespace;
	entry->follows_exec = !is_forked && process.is_only_runtime;
	__atomic_store_n(&entry->begin_ticks, image.begin_ticks, __ATOMIC_RELEASE);
	return image;
}

void process_use_buffers(const struct buffers *buffers)
{
	process.buffers = *buffers;
	__atomic_store_n(&process.epoch, &buffers->header->epoch, __ATOMIC_RELEASE);
}

void process_advance_generation(void)
{
	/* Not wiped by a fork, so a child never repeats a number that its thread has seen. */
	static uint64_t generations;

	if (!wipe_on_fork.generation) {
		wipe_on_fork.image = process_begin_image(UINT64_MAX);
		process.parent_pid = wipe_on_fork.image.pid;
	}
	/* Release: a thread that sees the number also sees the image. */
	__atomic_store_n(&wipe_on_fork.generation, ++generations, __ATOMIC_RELEASE);
}

void process_wipe_if_forked(void)
{
	if (wipe_on_fork.image.pid != kernel_call(SYS_getpid))
		wipe_on_fork = (struct wipe_on_fork){ 0 };
}

void process_lose(enum trace_loss loss)
{
	if (loss & (LOSS_NO_MEMORY | LOSS_FORMAT_LIMIT))
		process.has_given_up = true;
	if (process.writes_files)
		buffers_lose(&process.buffers, loss);
}
