#include "runtime/lttng/counts.h"

#include <lttng/ust-events.h>
#include <stdatomic.h>

#include "common/format/clock.h"
#include "runtime/lttng/delivery.h"
#include "runtime/sys/kernel.h"

enum {
	RETRY_NS = 20000,
	PATIENCE_NS = 100000000, /* with another thread, as the process ends */
	/* The more events the counts take, the less often they are sent. */
	SHORTEST_INTERVAL_NS = 4000000,
	INTERVAL_NS_PER_EVENT = 100000,
	LONGEST_INTERVAL_NS = 100000000,
};

static bool take_lock(struct sender *sender, enum counts_holder holder)
{
	int none = HELD_BY_NONE;

	return atomic_compare_exchange_strong(&sender->counts_holder, &none, holder);
}

void counts_lock(struct sender *sender)
{
	while (!take_lock(sender, HELD_BY_THREAD))
		kernel_sleep(RETRY_NS);
}

bool counts_try_lock(struct sender *sender)
{
	return take_lock(sender, HELD_BY_OTHER);
}

void counts_unlock(struct sender *sender)
{
	sender->counts_holder = HELD_BY_NONE;
}

static void send_count(struct sender *sender, struct sent_counter *counter, uint64_t value)
{
	const struct definitions *definitions = &sender->definitions;
	const struct sent_site *site = defined_site(definitions, counter->defined.site);
	struct count_event event = {
		.pid = sender->pid,
		.tid = sender->tid,
		.calls = value - counter->defined.value,
		.cost_ps = sender_ns(sender, (uint64_t)counter->defined.work * sender->unit_cost),
		.call_file = defined_text(definitions, site->file),
		.call_line = site->line,
	};

	definitions_name(definitions, site->function, &event.callee);
	definitions_name(definitions, counter->defined.caller, &event.caller);
	counter->defined.value = value;
	event.number = ++sender->counts_sent;
	DELIVER(sender->tid, event.calls, count, &event);
}

void counts_send(struct sender *sender, bool is_final)
{
	struct sent_counter *counters = sender->definitions.counters.items;
	const struct counter_block *block = sender->queue->counters;
	bool by_thread = sender->counts_holder == HELD_BY_THREAD;
	uint64_t before = sender->counts_sent;

	if (!sender->definitions.counters.count || !block)
		return;
	for (size_t i = 0; i < sender->definitions.counters.count; i++) {
		uint64_t value = __atomic_load_n(&block->counters[i], __ATOMIC_RELAXED);

		if (counters[i].counts_calls && value > counters[i].defined.value)
			send_count(sender, &counters[i], value);
	}

	uint64_t events = sender->counts_sent - before;

	/* Final counts stay so until they change, or the thread says that it goes on. */
	is_final |= !sender->may_count && !events && !by_thread;
	if (events || by_thread || is_final == sender->may_count)
		DELIVER(sender->tid, 0, counts_sent, sender->pid, sender->tid, sender->counts_sent,
			by_thread, is_final);
	sender->may_count = !is_final;
	sender->counts_due_ns =
		monotonic_ns() +
		MIN(SHORTEST_INTERVAL_NS + events * INTERVAL_NS_PER_EVENT, LONGEST_INTERVAL_NS);
}

void counts_send_own(struct sender *sender)
{
	counts_lock(sender);
	counts_send(sender, !sender->queue->is_counting);
	counts_unlock(sender);
}

static uint64_t asked_ticks(const struct sender *sender)
{
	return __atomic_load_n(&sender->queue->counters->asked_ticks, __ATOMIC_ACQUIRE);
}

void counts_go_on(struct sender *sender)
{
	uint64_t asked = asked_ticks(sender);

	if (sender->may_count && (!asked || asked == sender->answered_ticks))
		return;
	counts_lock(sender);
	sender->answered_ticks = asked;
	if (!sender->may_count)
		counts_send(sender, false);
	counts_unlock(sender);
}

bool counts_stand_still(const struct sender *sender)
{
	uint64_t asked = asked_ticks(sender);

	return !sender->queue->is_counting || (asked && asked != sender->answered_ticks);
}

void counts_send_all(const struct sender *ending, bool have_all_ended)
{
	int64_t patience_ns = PATIENCE_NS;

	for (struct sender *sender = senders_first(); sender; sender = sender->next) {
		bool is_locked;

		for (; !(is_locked = counts_try_lock(sender)) && patience_ns > 0;
		     patience_ns -= RETRY_NS)
			kernel_sleep(RETRY_NS);
		if (is_locked) {
			counts_send(sender, have_all_ended || sender == ending);
			counts_unlock(sender);
		}
	}
}

/* Returns how many sessions take the event, or -1 if one of them has a filter. */
static int count_takers(struct lttng_ust_tracepoint *tracepoint)
{
	const struct lttng_ust_tracepoint_probe *probe =
		lttng_ust_tp_rcu_dereference(tracepoint->probes);
	int count = 0;

	for (; probe && probe->data; probe++, count++)
		if (((const struct lttng_ust_event_common *)probe->data)->eval_filter)
			return -1;
	return count;
}

#define TAKERS(name) count_takers(&lttng_ust_tracepoint_ctrace___##name)

bool counts_suit_sessions(void)
{
	lttng_ust_tp_rcu_read_lock();

	int takers = TAKERS(function_entry);
	bool suit = takers > 0 && TAKERS(function_exit) == takers &&
		    TAKERS(function_piece) == takers && TAKERS(sample) == takers &&
		    TAKERS(count) == takers && TAKERS(counts_sent) == takers;

	lttng_ust_tp_rcu_read_unlock();
	return suit;
}
