#include "runtime/sending/sending.h"

#include <signal.h>

#include "runtime/repair/stacks.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"
#include "runtime/sys/libc_call.h"

enum {
	/* A program mostly sets its handlers as it starts. */
	FIRST_CHECKS = 64,
	CHECKS_PER_SECOND = 10,
};

#define SIGNAL_BIT(number) (1ULL << ((number)-1))

static uint64_t asking_ticks(void)
{
	return clock_ticks() - clock_offset;
}

static bool has_modules(void)
{
	uint64_t mask = signals_mask();

	process_lock();

	bool are_gone = modules_are_all_detached();

	process_unlock();
	signals_restore(mask);
	return !are_gone;
}

void sending_start(void)
{
	struct provider_host host = { counting_rule.is_allowed && !process.writes_files,
				      asking_ticks, has_modules };

	process.masks_events =
		!process.provider->start(&host) || !(PROBE_IS_X86_64 && quick_send_suits_process());
}

static bool has_unprobed_handler(void)
{
	/* The provider raises none of the first five. The last two are glibc's own. */
	const uint64_t harmless = SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) |
				  SIGNAL_BIT(SIGFPE) | SIGNAL_BIT(SIGABRT) |
				  SIGNAL_BIT(__SIGRTMIN) | SIGNAL_BIT(__SIGRTMIN + 1);

	for (int number = 1; number < _NSIG; number++) {
		struct {
			uintptr_t handler, flags, restorer, mask;
		} action = { 0 };

		if (!(harmless & SIGNAL_BIT(number)))
			kernel_call(SYS_rt_sigaction, number, NULL, &action, sizeof action.mask);
		if (action.handler <= (uintptr_t)SIG_IGN)
			continue;

		const struct ctrace_body *body = modules_find_entry(action.handler).body;

		if (!body || !body->function)
			return true;
	}
	return false;
}

static void check_handlers(uint64_t ticks)
{
	static _Atomic uint32_t checks;

	if (ticks < process.handlers_due_ticks && checks >= FIRST_CHECKS)
		return;
	checks += checks < FIRST_CHECKS;
	process.handlers_due_ticks = ticks + process.clock.ticks_per_second / CHECKS_PER_SECOND;
	if (!has_unprobed_handler())
		return;
	process.masks_events = true;
	process_lock();
	process_advance_generation();
	process_unlock();
}

static bool has_left_sending(const struct recorder *recorder, uintptr_t stack)
{
	stack_t signal_stack = { 0 };

	if (stack < (uintptr_t)recorder->lttng.sending || stack >= recorder->stack_high)
		return false;
	kernel_call(SYS_sigaltstack, NULL, &signal_stack);
	return !(signal_stack.ss_flags & SS_ONSTACK);
}

static void recover(void *argument)
{
	struct recorder *recorder = argument;
	struct queued_records *records = &recorder->lttng.records;

	if (!process.provider->recover(&records->queue))
		return;
	process.masks_events = true;
	stream_abandon(recorder_lttng_stream(recorder));
	queued_records_discard(records);
}

void sending_check_for_jump(struct recorder *recorder, const struct probe *probe)
{
	if (probe && !has_left_sending(recorder, probe->stack))
		return;
	recorder->lttng.sending = NULL;
	libc_call(recover, recorder);
}

static void send(void *queue)
{
	process.provider->send(queue);
}

void sending_send_masked(struct transaction *tx, const struct probe *probe, uint64_t ticks)
{
	struct recorder *recorder = tx->recorder;
	struct queued_records *records = &recorder->lttng.records;

	if (!records->last || recorder->lttng.sending)
		return;
	if (probe && recorder->lttng.is_wanted && !process.writes_files && !process.masks_events) {
		stacks_is_own(tx, probe->stack - SENDING_STACK_BYTES);
		check_handlers(ticks);
	}
	if (!process.writes_files && recorder->counting.table.capacity)
		records->queue.counters = recorder->counting.table.memory->block;
	records->queue.is_counting = records->queue.counters && recorder->counting.active;
	/* That hook only finishes the work of the probe before it. */
	records->queue.probe_ticks = probe && probe->hook == HOOK_SEND
					     ? recorder->streams[STREAM_MAIN].last_ticks
					     : ticks;
	/* For frame_at(). */
	recorder->position =
		recorder->position % POSITION_ONE_LEVEL + tx->depth * POSITION_ONE_LEVEL;
	cancellation_hold_for(send, &records->queue);
	queued_records_free_sent(records);
}

void sending_end_masked(struct recorder *recorder)
{
	if (recorder->lttng.sending)
		return;
	recorder->lttng.sent_position = recorder->position;
	recorder->lttng.records.queue.left_ticks = clock_ticks() + process.unmask_ticks;
}
