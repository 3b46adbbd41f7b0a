#include "runtime/calls/counting.h"

#include "runtime/calls/site_index.h"
#include "runtime/calls/tail_calls.h"

__thread struct counter_block **probes_block __attribute__((tls_model("initial-exec")));

enum {
	GUESSED_COUNTS_PER_PROBE = 16
};

void counting_write(struct transaction *tx, const struct record_draft *record)
{
	process.backends[0]->write(process.backends[0], tx, record);
}

static bool may_count(const struct recorder *recorder)
{
	return process.counting == COUNTING_BEGUN && counting_rule_has_timed_enough() &&
	       !(process.modes & MODE_INSTRUCTIONS) && recorder_has_only_main_stream(recorder) &&
	       !recorder->tls_sharers && !recorder->shares_tls && !recorder->ended &&
	       (process.writes_files || recorder->lttng.takes_counts);
}

/* The stream's numbers start again, so every arc must come back here before it counts. */
static void join_stream(struct transaction *tx)
{
	struct counting *counting = &tx->recorder->counting;
	struct counter_table *table = &counting->table;
	struct trace_counting fields = { .unit_cost = counting->unit_cost };

	slots_free(table, NULL);
	for (uint32_t counter = FIRST_COUNTER; counter <= table->last_counter; counter++)
		table->memory->arcs[counter].is_defined = false;
	counting->is_in_stream = true;
	counting_write(tx, RECORD_OF(RECORD_COUNTING, fields));
}

static void start(struct transaction *tx)
{
	struct counting *counting = &tx->recorder->counting;
	struct counter_memory *memory = counting->table.memory;

	if (!counting->is_in_stream)
		join_stream(tx);
	if (counting->active)
		return;
	memory->block->tid = PROBE_IS_X86_64 ? tx->recorder->tid : 0;
	memory->trail = (struct ctrace_trail){ 0 };
	memory->block->asked_ticks = 0;
	counting->active = memory;
	probes_block = &memory->block;
}

void counting_stop(struct recorder *recorder)
{
	recorder->counting.active = NULL;
	if (recorder == current_recorder)
		probes_block = NULL;
}

void counting_leave_stream(struct recorder *recorder)
{
	struct counter_table *table = &recorder->counting.table;

	if (!recorder->counting.is_in_stream)
		return;
	recorder->counting.is_in_stream = false;
	for (uint32_t counter = FIRST_COUNTER; counter <= table->last_counter; counter++)
		table->memory->arcs[counter].written = counter_table_value(table, counter);
}

void counting_update(struct transaction *tx)
{
	if (tx->recorder->counting.table.capacity && may_count(tx->recorder))
		start(tx);
	else
		counting_stop(tx->recorder);
}

static bool begin(struct transaction *tx)
{
	struct counting *counting = &tx->recorder->counting;

	if (!may_count(tx->recorder) ||
	    !counter_table_reach(&counting->table, &tx->recorder->channel, CALIBRATION_COUNTER))
		return false;
	/* A guess, until the cost has been measured. */
	if (!counting->hook_work) {
		counting->unit_cost = process.cost.total / GUESSED_COUNTS_PER_PROBE;
		counting->hook_work = 1;
	}
	start(tx);
	return true;
}

static bool define(struct transaction *tx, uint32_t counter)
{
	struct counter_table *table = &tx->recorder->counting.table;
	struct counted_arc *arc = &table->memory->arcs[counter];

	if (!arc->is_defined && site_is_mapped(arc->site) &&
	    (!arc->caller || site_is_mapped(arc->caller)) &&
	    counter_table_reach(table, &tx->recorder->channel, counter)) {
		process.backends[0]->define_counter(process.backends[0], tx, counter, arc);
		arc->is_defined = true;
	}
	return arc->is_defined;
}

/* Returns the arc's counter, defined in the stream; or 0 if there is no room for it. */
static uint32_t prepare_counter(struct transaction *tx, struct cached_site *site)
{
	struct counting *counting = &tx->recorder->counting;
	struct counter_table *table = &counting->table;
	const struct cached_site *caller = shadow_top(tx)->site;
	struct cached_site *entry =
		site->has_one_caller
			? site
			: site_index_entry(&tx->recorder->sites, arc_key(site, caller), site);

	if (!entry || (!entry->counter && table->last_counter == MAX_COUNTERS - 1))
		return 0;
	if (!entry->counter) {
		entry->counter = ++table->last_counter;
		table->memory->arcs[entry->counter] =
			(struct counted_arc){ site, caller,
					      .work = !table->has_slots  ? counting->hook_work
						      : site->key_factor ? 1
						      : site->kind & SITE_UNPROBED_CALLER
							      ? SHORT_HOOK_WORK
							      : counting->hook_work };
	}
	tail_calls_stop_watching(site);
	return entry->fast_counter = define(tx, entry->counter) ? entry->counter : 0;
}

/* Gives a slot to the key with which the entry probe has just missed, if that key means one arc. */
static void fill_missed_slot(struct transaction *tx, const struct open_call *call, uint32_t counter)
{
	struct counter_table *table = &tx->recorder->counting.table;
	struct cached_site *tail =
		tx->has_trail ? tail_call_at(table->memory, tx->trail.place) : NULL;
	uint64_t word = tail ? tx->trail.tail : 0;
	bool is_tail_call = call->site->flags & SITE_TAIL_CALL;

	if (is_tail_call && tail && tail->tail.may_end_unseen && transaction_needs_mask(tx))
		tail_call_has_reached_probe(table->memory, tail);

	uint64_t key = slot_key(call->site, call->return_address, word);
	uint16_t slot = free_slot(table, key, true);

	if ((word || !is_tail_call) && slot && transaction_needs_mask(tx)) {
		slot_fill(table, slot, key, counter);
		tail_calls_stop_watching(call->site);
	}
}

bool counting_takes(struct transaction *tx, const struct open_call *call)
{
	struct counting *counting = &tx->recorder->counting;
	struct cached_site *site = (struct cached_site *)call->site;

	if (!site->is_countable || !site->load->is_counted || call->flags & CALL_BEGINS_STACK ||
	    tx->refused)
		return false;

	uint32_t counter = counting->active ? sites_counter_of(&tx->recorder->sites, site,
							       shadow_top(tx)->site)
					    : 0;

	if (!counter && !transaction_needs_mask(tx))
		return true;
	if (!counter && !(begin(tx) && (counter = prepare_counter(tx, site)))) {
		counting_release(tx->recorder, site->load);
		return false;
	}
	fill_missed_slot(tx, call, counter);
	tx->counter = counter;
	tx->counted_frame = call->frame;
	tx->library_return = site->kind & SITE_LIBRARY ? call->return_address : 0;
	if (tx->library_return && tx->is_masked)
		site_index_note_library_call(&tx->recorder->sites, site, call->return_address);
	return true;
}

void counting_release(struct recorder *recorder, struct function_load *load)
{
	load->is_counted = false;
	slots_free(&recorder->counting.table, load);
}

uint64_t counting_calls_of(const struct recorder *recorder, const struct function_load *load)
{
	const struct counter_table *table = &recorder->counting.table;
	uint64_t calls = 0;

	for (uint32_t counter = FIRST_COUNTER; counter <= table->last_counter; counter++)
		if (table->memory->arcs[counter].site->load == load)
			calls += counter_table_value(table, counter);
	return calls;
}

static bool is_in_stream(const struct recorder *recorder)
{
	return recorder->counting.is_in_stream && recorder->streams[STREAM_MAIN].packet;
}

void counting_flush(struct transaction *tx)
{
	struct counter_table *table = &tx->recorder->counting.table;

	for (uint32_t counter = FIRST_COUNTER;
	     counter <= table->last_counter && is_in_stream(tx->recorder); counter++) {
		struct trace_count count = { counter, counter_table_value(table, counter) };

		if (count.value != table->memory->arcs[counter].written && define(tx, counter)) {
			counting_write(tx, RECORD_OF(RECORD_COUNT, count));
			table->memory->arcs[counter].written = count.value;
		}
	}
}

void counting_end_stream(struct transaction *tx)
{
	struct trace_counting end = { .has_ended = true };

	if (!is_in_stream(tx->recorder))
		return;
	counting_flush(tx);
	counting_write(tx, RECORD_OF(RECORD_COUNTING, end));
	tx->recorder->counting.is_in_stream = false;
}
