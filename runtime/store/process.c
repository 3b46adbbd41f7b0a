#include "runtime/store/process.h"

#include <linux/futex.h>

#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"

enum {
	UNLOCKED,
	LOCKED,
	AWAITED
};

struct process_state process;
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

struct process_image process_begin_image(void)
{
	static uint32_t forks;

	if (forks)
		clock_enter_namespace();

	const struct trace_status *status = process.recording.status;
	struct process_image image = { .pid = kernel_call(SYS_getpid),
				       .parent_pid = kernel_call(SYS_getppid),
				       .begin_ticks = clock_checked_ticks(),
				       .forks = forks++ };
	uint32_t pid_namespace = status ? kernel_pid_namespace() : 0;

	if (!status)
		return image;
	image.pid_namespace = pid_namespace == status->pid_namespace ? 0 : pid_namespace;
	recording_note(&process.recording,
		       &(struct trace_note){ .kind = NOTE_PROCESS_BEGIN,
					     .pid = image.pid,
					     .pid_namespace = image.pid_namespace,
					     .ticks = image.begin_ticks });
	return image;
}

void process_advance_generation(void)
{
	/* Not wiped by a fork, so a child never repeats a number that its thread has seen. */
	static uint64_t generations;

	if (!wipe_on_fork.generation)
		wipe_on_fork.image = process_begin_image();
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
	if (process.recording.status)
		recording_lose(&process.recording, loss);
}
