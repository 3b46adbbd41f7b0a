#include "runtime/hooks/slow_path.h"

#include "runtime/hooks/counting_path.h"
#include "runtime/hooks/masked_path.h"
#include "runtime/repair/dispatch.h"
#include "runtime/sending/sending.h"
#include "runtime/sys/kernel.h"

/* An emulator does not wipe memory on a fork, so only a change of pid shows one. */
static void look_for_fork(void)
{
	if (!wipe_on_fork.image.pid || wipe_on_fork.image.pid == kernel_call(SYS_getpid))
		return;

	uint64_t mask = signals_mask();

	process_wipe_if_forked();
	signals_restore(mask);
}

/* The portable probe's hooks do here what the x86-64 probe does by itself. */
static bool count(struct recorder *recorder, const struct probe *probe)
{
	struct counter_memory *memory = counters_if_ready(recorder);
	const struct cached_site *site;

	if (!memory)
		return false;
	switch (probe->hook) {
	case CTRACE_HOOK_ENTER:
		site = site_by_trail(recorder, memory, probe->address, probe->stack,
				     probe->return_address);
		return site && site->is_countable && site->load->is_counted &&
		       count_entry(recorder, memory, site, probe->stack, probe->return_address);
	case CTRACE_HOOK_LEAVE:
		return count_return(memory, probe->stack, probe->return_address);
	case CTRACE_HOOK_TAIL:
		return count_tail_call(recorder, memory, machine_descriptor(probe->address),
				       probe->stack, probe->return_address, 0);
	case CTRACE_HOOK_TAIL_INDIRECT:
		return count_tail_call(recorder, memory, machine_descriptor(probe->address),
				       probe->stack + sizeof(uintptr_t), probe->return_address,
				       probe->argument);
	case CTRACE_HOOK_RETURNED:
		return count_returned(recorder, memory, probe->stack);
	default:
		return false;
	}
}

static bool plan_and_commit(struct recorder *recorder, struct probe *probe)
{
	/* Acquire: everything that the plan depends on must be read after the position. */
	uint64_t position = __atomic_load_n(&recorder->position, __ATOMIC_ACQUIRE);
	/* Readers take out the fast path's cost. The slow path records the rest as a pause. */
	bool is_dearer = process.has_fast_path && probe->hook < HOOK_CALLBACK;
	struct transaction tx;

	if ((recorder->counting.active && !counters_if_ready(recorder)) ||
	    !transaction_begin_plan(&tx, recorder, position))
		return false;
	trail_take(&tx, probe->place);
	/* The probe has tried the fast path first. */
	if (is_dearer && probe->hook == CTRACE_HOOK_ENTER && process.slow_entry_ticks)
		transaction_write(
			&tx, RECORD_OF(RECORD_SHORT_PAUSE,
				       (uint16_t){ MIN(process.slow_entry_ticks, UINT16_MAX) }));
	dispatch_probe(&tx, probe);
	if (is_dearer && tx.bytes)
		transaction_pause(&tx);
	return trail_commit_plan(&tx, position);
}

KEEPS_REGISTERS void handle_sending(struct recorder *recorder, uintptr_t stack)
{
	if (PROBE_IS_X86_64 && !quick_send(recorder, stack))
		masked_handle_probe(&(struct probe){ .hook = HOOK_SEND, .stack = stack });
}

void handle_probe(struct probe *probe)
{
	struct recorder *recorder = current_recorder;

	if (!PROBE_IS_X86_64 && process.forks_go_unseen)
		look_for_fork();
	if (!PROBE_IS_X86_64 && recorder && count(recorder, probe))
		return;
	if (is_idle(recorder) || (recorder && is_on_side_stack(recorder, probe->stack)))
		return;
	if (PROBE_IS_X86_64 && recorder && recorder->lttng.sending)
		quick_send_finish(recorder, probe);
	if (recorder)
		trail_hide(recorder, probe);
	if (!recorder || !recorder_knows_of_sessions(recorder) || !plan_and_commit(recorder, probe))
		masked_handle_probe(probe);
	else if (sending_is_due(recorder))
		handle_sending(recorder, probe->stack);
}

void handle_instructions(void)
{
	handle_probe(&(struct probe){ .hook = HOOK_INSTRUCTIONS });
}

void handle_callback(struct callback callback)
{
	handle_probe(&(struct probe){ .hook = HOOK_CALLBACK,
				      .stack = (uintptr_t)&callback,
				      .argument = (uintptr_t)&callback,
				      .own_frame = __builtin_frame_address(0) });
}

static void require_mask(struct transaction *tx, void *unused)
{
	(void)unused;
	transaction_needs_mask(tx);
}

/* Opens the counted calls that are under way, as every masked transaction does first. */
void handle_counted_calls(void)
{
	if (current_recorder && current_recorder->counting.active)
		handle_callback((struct callback){ require_mask, NULL });
}

struct heap_event {
	enum trace_record_type type;
	struct trace_block *block;
	bool is_recorded;
};

static void write_heap_change(struct transaction *tx, void *context)
{
	struct heap_event *change = context;

	transaction_write(tx, RECORD_OF(change->type, *change->block));
	change->is_recorded = true;
}

bool handle_heap(enum trace_record_type type, struct trace_block *block)
{
	struct heap_event change = { type, block, false };

	/* LTTng's own threads allocate while they hold the locks that an event needs. */
	if (current_recorder || !process.provider || type == RECORD_FREE)
		handle_callback((struct callback){ write_heap_change, &change });
	return change.is_recorded;
}
