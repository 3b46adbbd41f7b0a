#include "converters/summary/preamble.h"

#include "converters/summary/allocate.h"

void preamble_note_site(struct preamble_state *state, const struct site *site, uint32_t number)
{
	while (state->site_count <= site->index)
		must_append(&state->site_numbers, &state->site_count, sizeof *state->site_numbers);
	state->site_numbers[site->index] = number;
}

static void note_counting(struct preamble_state *state, const struct record *record)
{
	state->counting = *record;
	if (record->counting.has_ended) {
		state->counter_count = 0;
		state->counting.type = 0;
	}
}

static struct trace_counter *counter_at(struct preamble_state *state, uint32_t index)
{
	while (state->counter_count <= index)
		must_append(&state->counters, &state->counter_count, sizeof *state->counters);
	return &state->counters[index];
}

void preamble_observe(struct preamble_state *state, const struct record *record)
{
	switch (record->type) {
	case RECORD_PROCESS:
		state->first_ticks = record->ticks;
		record_list_add(&state->definitions, record, state->first_ticks);
		break;
	case RECORD_SITE:
	case RECORD_MODE:
	case RECORD_FUNCTION:
		record_list_add(&state->definitions, record, state->first_ticks);
		break;
	case RECORD_THREAD:
		if (record->number != state->thread.number)
			state->cost.type = 0;
		free(state->thread_name);
		state->thread = *record;
		state->thread.strings[0] = state->thread_name =
			must_have(strdup(record->strings[0]));
		break;
	case RECORD_COST:
		state->cost = *record;
		break;
	case RECORD_COUNTING:
		note_counting(state, record);
		break;
	case RECORD_COUNTER:
		*counter_at(state, record->counter.counter) = record->counter;
		break;
	case RECORD_COUNT:
		counter_at(state, record->count.counter)->value = record->count.value;
		break;
	default:
		break;
	}
}

void preamble_add_calls(struct record_list *list, const struct preamble_state *state,
			struct decoder *decoder)
{
	const struct call *innermost = decoder_innermost(decoder);
	uint64_t ticks = decoder_ticks(decoder);

	if (!innermost)
		return;
	for (const struct call *call = innermost - innermost->depth; call <= innermost; call++) {
		struct record record = { .type = call->flags & CALL_COUNTED ? RECORD_COUNTED_CALL
									    : RECORD_RESUME,
					 .number = state->site_numbers[call->site->index] };

		record_list_add(list, &record, ticks);
		record = (struct record){ .type = RECORD_RESUME, .number = TRACE_OMITTED_SITE };
		for (uint32_t i = 0; i < call->continuations; i++)
			record_list_add(list, &record, ticks);
	}
}

struct record_list preamble_write(const struct preamble_state *state, uint64_t ticks)
{
	const struct record latest[] = { state->thread, state->cost, state->counting };
	struct record_list list = { 0 };

	record_list_add_bytes(&list, state->definitions.bytes, state->definitions.size);
	for (size_t i = 0; i < sizeof latest / sizeof *latest; i++)
		if (latest[i].type)
			record_list_add(&list, &latest[i], ticks);
	for (uint32_t i = 0; i < state->counter_count; i++)
		if (state->counters[i].counter)
			record_list_add(&list,
					&(struct record){ .type = RECORD_COUNTER,
							  .counter = state->counters[i] },
					ticks);
	return list;
}

void preamble_clear(struct preamble_state *state)
{
	free(state->definitions.bytes);
	free(state->site_numbers);
	free(state->counters);
	free(state->thread_name);
}
