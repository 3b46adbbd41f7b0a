#include "runtime/process.h"

#include "runtime/clock.h"
#include "runtime/kernel.h"

struct process process;
struct unforked unforked;

void process_lock(void)
{
	while (__atomic_exchange_n(&unforked.lock, 1, __ATOMIC_ACQUIRE))
		kernel_pause_briefly();
}

void process_unlock(void)
{
	__atomic_store_n(&unforked.lock, 0, __ATOMIC_RELEASE);
}

struct process_image process_begin_image(void)
{
	static uint32_t forks;
	struct process_image image = { kernel_call(SYS_getpid), kernel_call(SYS_getppid),
				       clock_ticks(), forks++ };

	if (process.recording.status)
		recording_note(&process.recording,
			       &(struct trace_note){ .kind = NOTE_PROCESS_BEGIN,
						     .pid = image.pid,
						     .ticks = image.begin_ticks });
	return image;
}

void process_advance_generation(void)
{
	/* It outlives a fork, so that a child never repeats a number that its thread has seen. */
	static uint64_t generations;

	if (!unforked.generation)
		unforked.image = process_begin_image();
	/* Release: a thread that sees the number also sees the image. */
	__atomic_store_n(&unforked.generation, ++generations, __ATOMIC_RELEASE);
}

void process_wipe_if_forked(void)
{
	if (unforked.image.pid != kernel_call(SYS_getpid))
		unforked = (struct unforked){ 0 };
}

void process_lose(enum trace_loss loss)
{
	if (process.recording.status)
		__atomic_fetch_or(&process.recording.status->losses, loss, __ATOMIC_RELAXED);
}
