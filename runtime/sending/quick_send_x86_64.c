#include "runtime/machine/finishing_x86_64.h"
#include "runtime/sending/sending.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/code.h"
#include "runtime/sys/kernel.h"

enum {
	THOUSANDTHS_OF_CALL_PER_PROBE = 2000,
	FINISHING_STACK_BYTES = 16 << 10,
};

struct attempt {
	struct lttng_state *state;
	bool (*send)(struct event_queue *queue);
	bool is_done;
};

bool quick_send_suits_process(void)
{
	return clock_counts_cycles() && machine_can_finish();
}

static void try_sending(void *argument)
{
	struct attempt *attempt = argument;
	struct event_queue *queue = &attempt->state->records.queue;

	attempt->is_done = queue->block && attempt->send(queue);
}

static void try_finishably(void *argument)
{
	struct attempt *attempt = argument;

	machine_run_finishably(attempt, try_sending, &attempt->state->sending);
}

/* A fiber's stack or a signal stack may be an array on the thread's own, with little room. */
static bool has_room(const struct recorder *recorder, uintptr_t stack)
{
	return stack - SENDING_STACK_BYTES >=
		       MAX(recorder->stack_low, recorder->lttng.stack_bottom) &&
	       stack < recorder->stack_high && !recorder->has_inner_stack &&
	       stack - (uintptr_t)recorder->signal_stack.ss_sp >= recorder->signal_stack.ss_size;
}

static bool send(struct recorder *recorder)
{
	struct lttng_state *state = &recorder->lttng;
	struct event_queue *queue = &state->records.queue;
	struct attempt attempt = { state, process.provider->skip, false };

	state->sent_position = recorder->position;
	queue->probe_ticks = recorder->streams[STREAM_MAIN].last_ticks;
	if (queue->has_dropped)
		try_finishably(&attempt);
	if (!attempt.is_done) {
		attempt.send = process.provider->send_quickly;
		machine_run_integer_code(&attempt, try_finishably);
	}
	/* If a signal handler has made calls meanwhile, not all of that time was ours. */
	queue->left_ticks =
		sending_is_due(recorder)
			? 0
			: clock_cycles() + process.cost.total / THOUSANDTHS_OF_CALL_PER_PROBE;
	return attempt.is_done;
}

bool quick_send(struct recorder *recorder, uintptr_t stack)
{
	/* The masked path is timing some probes. */
	if (recorder->holder)
		return true;
	/* An interrupted sending also takes the records of the handler that has interrupted it. */
	if (recorder->lttng.sending)
		return stack < (uintptr_t)recorder->lttng.sending;

	bool is_done = has_room(recorder, stack) &&
		       recorder->streams[STREAM_MAIN].last_ticks < process.handlers_due_ticks;

	while (is_done && sending_is_due(recorder))
		is_done = send(recorder);
	return is_done;
}

static bool is_probed_or_ours(uintptr_t address)
{
	return loader_is_in_runtime(address) || modules_find(address).module;
}

void quick_send_finish(struct recorder *recorder, const struct probe *probe)
{
	uintptr_t frame = probe_entered_frame(probe);

	if (!frame)
		return;

	uint64_t mask = signals_mask();
	size_t bytes = FINISHING_STACK_BYTES + MACHINE_FINISHING_BYTES;
	/* A second signal's handler may have finished it by now. */
	char *memory = recorder->lttng.sending && code_is_signal_return(*(const uintptr_t *)frame)
			       ? kernel_allocate(bytes)
			       : NULL;

	if (memory)
		machine_finish(recorder->lttng.sending, frame, is_probed_or_ours, memory,
			       memory + bytes);
	kernel_free(memory, bytes);
	if (!recorder->lttng.sending)
		recorder->lttng.records.queue.left_ticks = clock_cycles() + process.unmask_ticks;
	signals_restore(mask);
}
