#include "runtime/hooks/masked_path.h"

#include "runtime/calls/commit.h"
#include "runtime/calls/trail.h"
#include "runtime/hooks/probe_cost.h"
#include "runtime/hooks/sampling.h"
#include "runtime/hooks/switching.h"
#include "runtime/hooks/thread_names.h"
#include "runtime/hooks/threads.h"
#include "runtime/repair/dispatch.h"
#include "runtime/sending/sending.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"
#include "runtime/sys/libc_call.h"

enum {
	BORROWED_STACK_BYTES = 768,
	SIDE_STACK_RETRY_NS = 1000, /* a sleep lets the holder run, even one of lower priority */
};

struct task {
	struct probe *probe; /* NULL at the thread's end */
	struct recorder *owner;
	uint32_t tid;
	uint64_t ticks;
};

/* If the stack is about to overflow, it must do so before SIGSEGV is masked. */
static __attribute__((noinline)) void touch_stack(void)
{
	volatile char room[BORROWED_STACK_BYTES];

	room[0] = 0;
	(void)room[0];
}

/* Where a thread cannot commit, every probe is masked, and the measured cost covers that. */
static bool is_a_pause(const struct recorder *recorder, const struct probe *probe, uint64_t since)
{
	return recorder->restartable || !recorder_has_only_main_stream(recorder) ||
	       recorder->streams[STREAM_MAIN].packet->begin_ticks >= since ||
	       probe->hook == CTRACE_HOOK_ENTER_POINT;
}

static void note_timed_calls(struct recorder *recorder, const struct probe *probe)
{
	struct counting *counting = &recorder->counting;
	uint32_t calls = position_calls(recorder->position);

	if (recorder->image.begin_ticks == wipe_on_fork.image.begin_ticks)
		counting->unreported_calls += calls - MIN(calls, counting->calls_in_packet) +
					      (probe && probe->hook == CTRACE_HOOK_ENTER);
}

static bool comes_from_probed_code(const struct probe *probe)
{
	uintptr_t frame = probe_entered_frame(probe);

	if (!frame)
		return probe->hook < HOOK_CALLBACK;
	return modules_find(*machine_return_slot(frame, probe->argument) - 1).body;
}

/*
 * At a thread's first probe since a resume or an attachment, the calls that it finds under way
 * have been so all the while. Returns since when, or else 0.
 */
static uint64_t stretch_begin(const struct recorder *recorder, const struct task *task)
{
	if (!task->probe || !process.writes_files || process.provider || wipe_on_fork.collection)
		return 0;

	const struct buffers_header *header = process.buffers.header;
	/* Readers take calls that resume at the image's very begin for a parent's. */
	uint64_t attached = task->tid == process.attaching_tid ? wipe_on_fork.image.begin_ticks + 1
							       : process.attached_ticks;
	bool is_first = !recorder->tid || recorder->control != header->control ||
			recorder->image.attachments != process.attachments;
	uint64_t begin = is_first ? MIN(MAX(header->resumed_ticks, attached), task->ticks) : 0;

	return begin && !comes_from_probed_code(task->probe) ? task->ticks : begin;
}

static void run_task(void *argument)
{
	const struct task *task = argument;
	struct recorder *recorder =
		task->probe ? threads_recorder_of(task->owner, task->tid, task->probe)
			    : task->owner;
	struct transaction tx;

	if (!recorder)
		return;
	machine_hush_valgrind(true);

	struct measured_costs costs = { 0 };
	uint64_t asked = sampling_asked_ticks(recorder, task->ticks);
	bool aborted = commit_abort_interrupted(recorder);

	if (task->probe)
		probe_cost_measure_again(recorder, task->ticks, &costs);
	note_timed_calls(recorder, task->probe);
	if (recorder->lttng.sending)
		sending_check_for_jump(recorder, task->probe);

	uint64_t begin = asked ? 0 : stretch_begin(recorder, task);
	bool wanted = threads_catch_up(&tx, recorder, task->tid,
				       asked   ? asked
				       : begin ? begin
					       : task->ticks);

	tx.probe_ticks = begin ? task->ticks : 0;
	if (wanted)
		sampling_catch_up(&tx, task->probe, asked, task->ticks);
	probe_cost_write(&tx, &costs);
	if (!task->probe) {
		if (wanted)
			dispatch_probe(&tx, &(struct probe){ .hook = HOOK_INSTRUCTIONS });
		threads_end_thread(&tx);
	} else if (wanted) {
		dispatch_probe(&tx, task->probe);
	}
	if (task->probe)
		thread_names_update(recorder, task->probe->hook == CTRACE_HOOK_NAMED, task->ticks);
	if (aborted)
		transaction_write(&tx, RECORD_OF(RECORD_PAUSE, (uint64_t){ 0 }));
	if (process.provider)
		sending_send_masked(&tx, task->probe, task->ticks);
	if (task->probe && (asked || is_a_pause(recorder, task->probe, task->ticks)))
		transaction_pause(&tx);
	if (!recorder->streams[STREAM_MAIN].packet)
		counting_stop(recorder);
	trail_end_masked(&tx);
	if (process.provider)
		sending_end_masked(recorder);
	recorder->counting.calls_in_packet = position_calls(recorder->position);
	machine_hush_valgrind(false);
}

static uint32_t mark_since_fork(uint64_t ticks)
{
	uint32_t mark = 0;

	return __atomic_compare_exchange_n(&wipe_on_fork.mark, &mark, ticks | 1, false,
					   __ATOMIC_RELAXED, __ATOMIC_RELAXED)
		       ? ticks | 1
		       : mark;
}

/*
 * Locks the side stack against the tasks that share this thread's TLS. Returns false if this task
 * holds the lock already: the probe is then in code that the recorder itself has called.
 */
static bool take_side_stack(const struct task *task)
{
	struct recorder *owner = task->owner;
	uint32_t mark = __atomic_load_n(&wipe_on_fork.mark, __ATOMIC_RELAXED);

	if (!mark)
		mark = mark_since_fork(task->ticks);

	uint64_t own = (uint64_t)mark << 32 | task->tid;
	uint64_t holder = 0;

	while (!__atomic_compare_exchange_n(&owner->holder, &holder, own, false, __ATOMIC_ACQUIRE,
					    __ATOMIC_RELAXED)) {
		if (holder == own)
			return false;
		if (holder >> 32 == mark && !kernel_thread_is_gone(holder)) {
			kernel_sleep(SIDE_STACK_RETRY_NS);
			holder = 0;
		}
	}
	/* The tasks that shared the TLS in a parent do not exist in its child. */
	if (owner->sharers_mark != mark)
		owner->tls_sharers = NULL;
	owner->sharers_mark = mark;
	/* Makes any probe in library code that we call come here, where it is ignored. */
	owner->byte_limit = 0;
	if (owner->counting.active && owner->image.begin_ticks == wipe_on_fork.image.begin_ticks)
		owner->counting.active->block->limit = 0;
	return true;
}

void masked_handle_probe(struct probe *probe)
{
	touch_stack();

	uint64_t ticks = clock_checked_ticks();
	uint64_t mask = signals_mask();
	uint32_t tid = kernel_call(SYS_gettid);

	/* A process that has slept since one recording may have been asked for the next. */
	if (probe && switching_is_about_to_end() && !(current_recorder && current_recorder->holder))
		modules_look_for_request(probe->address);
	if (!current_recorder && !(current_recorder = threads_claim_recorder(tid)))
		process_lose(LOSS_NO_MEMORY);

	struct task task = { probe, current_recorder, tid, ticks };
	bool runs = task.owner && take_side_stack(&task);

	if (runs) {
		machine_run_on_stack(&task, run_task, task.owner);
		__atomic_store_n(&task.owner->holder, 0, __ATOMIC_RELEASE);
	}
	/* Nothing else would clear it for the next thread that gets this stack. */
	if (runs && process.is_image && task.owner->ended)
		current_recorder = NULL;
	signals_restore(mask);
	if (runs)
		cancellation_end_probe();
}

void masked_end_thread(void *unused)
{
	(void)unused;
	masked_handle_probe(NULL);
}
