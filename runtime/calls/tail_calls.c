#include "runtime/calls/tail_calls.h"

#include "runtime/calls/site_index.h"
#include "runtime/sys/code.h"

static bool has_probed_target(const struct sites *sites, const struct tail_call *tail)
{
	if (!tail->target)
		return sites_find(sites,
				  (struct site_key){ KEY_PROBED_TARGET, (uintptr_t)tail->point });

	const struct ctrace_body *body = modules_find(tail->target).body;

	return body && body->function;
}

static void add_pins(uint8_t *own_switch, int pins)
{
	uint8_t old = __atomic_load_n(own_switch, __ATOMIC_RELAXED);

	while ((old | CTRACE_SWITCH_ON) != PINNED_FOR_GOOD &&
	       (pins > 0 || old >= CTRACE_SWITCH_PIN) &&
	       !__atomic_compare_exchange_n(own_switch, &old,
					    (old | CTRACE_SWITCH_ON) + pins * CTRACE_SWITCH_PIN,
					    true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		continue;
}

void tail_calls_watch_for_good(uint8_t *own_switch)
{
	if (own_switch)
		__atomic_store_n(own_switch, PINNED_FOR_GOOD, __ATOMIC_RELAXED);
}

/* After an indirect call, the next entry could be the tail call's end or a new call. */
static bool needs_pin(const struct tail_call *tail)
{
	return tail->may_end_unseen && !tail->called_hash && tail->own_switch &&
	       !(*tail->own_switch & CTRACE_SWITCH_NEEDLESS);
}

static struct cached_site *add(struct sites *sites, const struct open_call *call, uintptr_t target)
{
	const struct cached_site *origin =
		sites_find(sites, (struct site_key){ KEY_RETURN_ADDRESS, call->return_address });
	struct cached_site like = { .callee = call->site->callee,
				    .caller = modules_find(call->return_address - 1) };
	struct cached_site *entry = site_index_entry(
		sites, tail_call_key(call->tail, target, call->return_address), &like);

	if (!entry)
		return NULL;

	struct tail_call *tail = &entry->tail;

	*tail = (struct tail_call){ .point = call->tail, .target = target };
	tail->may_end_unseen = !has_probed_target(sites, tail);
	tail->called_hash = origin && origin->place ? origin->place->target_hash : 0;
	if (like.caller.body)
		tail->own_switch = code_switch_after(like.caller.body, call->return_address);
	if (tail->point->place.flags & CTRACE_PLACE_LIBRARY)
		tail_calls_watch_for_good(tail->own_switch);
	if (needs_pin(tail))
		add_pins(tail->own_switch, 1);
	return entry;
}

/*
 * The word that sets the next entry's key apart. It would stay set after an unseen return. So it is
 * left out where no slot can mistake the target for the function that was called.
 */
static void set_word(struct counter_memory *memory, const struct cached_site *entry)
{
	const struct tail_call *tail = &entry->tail;
	bool is_needless = tail->may_end_unseen && tail->called_hash &&
			   tail->called_hash != tail->point->place.target_hash;

	memory->tail_words[entry->counter] = is_needless ? 0 : tail_word(entry->counter);
}

const struct cached_site *tail_call_prepare(struct transaction *tx, uintptr_t probe,
					    uintptr_t target)
{
	struct recorder *recorder = tx->recorder;
	struct counter_table *table = &recorder->counting.table;
	const struct open_call *call = shadow_top(tx);
	struct cached_site *entry = sites_find(
		&recorder->sites, tail_call_key(call->tail, target, call->return_address));
	uint64_t key = (call->return_address + target * 9) * TAIL_KEY_FACTOR + probe;

	if (!entry && transaction_needs_mask(tx) && !(entry = add(&recorder->sites, call, target)))
		transaction_give_up(tx, LOSS_NO_MEMORY);
	if (tx->refused || !recorder->counting.active)
		return entry;
	if (!entry->counter && table->last_counter < MAX_COUNTERS - 1 &&
	    transaction_needs_mask(tx)) {
		entry->counter = ++table->last_counter;
		table->memory->arcs[entry->counter] = (struct counted_arc){ .site = entry };
		set_word(table->memory, entry);
	}
	entry->tail.slot_key = entry->counter ? key : 0;
	if (free_slot(table, entry->tail.slot_key, false) && transaction_needs_mask(tx))
		slot_fill(table, first_slot(key), key, entry->counter);
	return entry;
}

void tail_call_has_reached_probe(struct counter_memory *memory, struct cached_site *entry)
{
	if (needs_pin(&entry->tail))
		add_pins(entry->tail.own_switch, -1);
	entry->tail.may_end_unseen = false;
	set_word(memory, entry);
}

static void switch_off(uint8_t *own_switch)
{
	uint8_t on = CTRACE_SWITCH_ON;

	if (own_switch && !process.has_fibers)
		__atomic_compare_exchange_n(own_switch, &on, 0, false, __ATOMIC_RELAXED,
					    __ATOMIC_RELAXED);
}

void tail_calls_stop_watching(const struct cached_site *site)
{
	if (!(site->flags & SITE_TAIL_CALL) && site->kind & SITE_WATCHED)
		switch_off(code_switch_after(site->caller.body, site->key.origin));
}

void tail_calls_rest_probe(const struct transaction *tx, const struct probe *probe)
{
	if (tx->has_trail && probe->stack <= tx->trail.highest_frame && !shadow_top(tx)->tail)
		switch_off(code_switch_of(machine_descriptor(probe->address), probe->address));
}

bool tail_call_is_watched(const struct open_call *first)
{
	const struct ctrace_body *caller = first->site->caller.body;
	const uint8_t *own_switch =
		process.counting && first->flags & SITE_WATCHED && site_is_mapped(first->site)
			? code_switch_after(caller, first->return_address)
			: NULL;

	return own_switch ? *own_switch & CTRACE_SWITCH_ON : first->flags & SITE_WATCHED;
}

void tail_calls_watch_all(void)
{
	process_lock();
	process.has_fibers = true;
	modules_set_switches(PINNED_FOR_GOOD);
	process_unlock();
}
