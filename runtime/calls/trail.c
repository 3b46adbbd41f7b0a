#include "runtime/calls/trail.h"

void trail_take(struct transaction *tx, uintptr_t place)
{
	const struct counter_memory *memory = tx->recorder->counting.active;

	if (!memory)
		return;
	tx->trail = memory->trail;
	tx->trail.place = place;
	tx->has_trail = true;

	/* It is negative if a signal handler has recorded work that a probe then recorded again. */
	int64_t work = tx->trail.work;

	tx->trail.work = work = MAX(work, 0);
	if (work > UINT16_MAX)
		counting_write(tx, RECORD_OF(RECORD_WIDE_WORK, work));
	else if (work)
		counting_write(tx, RECORD_OF(RECORD_WORK, (uint16_t){ work }));
}

static struct interrupted_trail *trail_under(struct counting *counting, uintptr_t handler_frame)
{
	for (int i = 0; i < MAX_INTERRUPTED_TRAILS; i++)
		if (counting->interrupted[i].handler_frame == handler_frame)
			return &counting->interrupted[i];
	return NULL;
}

/* A signal may come between a probe's stores, so the handler must leave the trail as it was. */
static void keep_for_interrupted_code(const struct transaction *tx, struct ctrace_trail *trail)
{
	struct counting *counting = &tx->recorder->counting;
	struct interrupted_trail *kept = trail_under(counting, tx->handler_frame);

	if (tx->opens_handler) {
		if (!kept)
			kept = &counting->interrupted[counting->interruptions++ %
						      MAX_INTERRUPTED_TRAILS];
		/* The frame 0 matches no handler. */
		*kept = (struct interrupted_trail){ tx->has_trail ? tx->handler_frame : 0,
						    tx->trail };
	} else if (kept) {
		trail_move(trail, kept->trail.frame, kept->trail.place);
		trail->tail = kept->trail.tail;
		kept->handler_frame = 0;
	} else {
		/* It may have interrupted a tail call, so the next entry must miss. */
		trail->tail = tail_word(1);
	}
}

static void update(const struct transaction *tx)
{
	struct recorder *recorder = tx->recorder;
	struct counter_memory *memory = recorder->counting.active;

	if (!memory)
		return;
	if (tx->has_trail) {
		machine_add(&memory->trail.work, -tx->trail.work);
		recorder->counting.recent.units += tx->trail.work;
	}
	trail_rest_on_shadow_stack(memory, recorder);
	if (tx->counter)
		trail_count(memory, tx->counter, tx->counted_frame, tx->library_return, 1);
	else if (tx->handler_frame)
		keep_for_interrupted_code(tx, &memory->trail);
	else if (tx->tail_call)
		trail_begin_tail_call(memory, tx->tail_call, tx->counted_frame);
}

bool trail_commit_plan(struct transaction *tx, uint64_t position)
{
	tx->recorder->counting.latest_ticks = tx->ticks;
	if (!transaction_commit_plan(tx, position))
		return false;
	update(tx);
	return true;
}

void trail_end_masked(struct transaction *tx)
{
	struct recorder *recorder = tx->recorder;
	struct counter_memory *memory = recorder->counting.active;

	transaction_end_masked(tx);
	recorder->counting.latest_ticks = tx->ticks;
	if (!memory)
		return;
	memory->trail.place = PLACE_ON_SHADOW_STACK;
	update(tx);
	/* A sample that was asked for meanwhile would show the recorder itself. */
	memory->block->asked_ticks = 0;
	if (counting_rule.test == TEST_RANDOM && counting_random() % 8) {
		memory->block->limit = 0;
		return;
	}
	/* A request that comes meanwhile sees this store, or is seen here. */
	__atomic_store_n(&memory->block->limit, MAX_COUNTERS, __ATOMIC_RELAXED);
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	if (!recorder_has_caught_up(recorder) ||
	    __atomic_load_n(&memory->block->asked_ticks, __ATOMIC_RELAXED))
		memory->block->limit = 0;
}
