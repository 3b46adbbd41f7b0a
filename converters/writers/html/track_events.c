#include "converters/writers/html/track_events.h"

#include "converters/writers/html/page_texts.h"
#include "converters/writers/labels.h"
#include "converters/writers/numbering.h"

enum {
	MOST_STATES = 30000,
	MOST_EVENTS = 30000,
	EARLY_FLOWS = 50
};

/* Where they are in track_counter.batch. */
enum {
	LOWEST,
	HIGHEST,
	LAST
};

static void take_state(struct consumer *self, struct thread *thread, const struct state_span *span)
{
	uint64_t least_ns = ((struct tracks *)self)->states_ns;
	GArray *states = ((struct track *)thread->data)->states;
	struct track_states *last =
		states->len ? &g_array_index(states, struct track_states, states->len - 1) : NULL;

	if (!last || span->end_ns - last->begin_ns > least_ns) {
		g_array_set_size(states, states->len + 1);
		last = &g_array_index(states, struct track_states, states->len - 1);
		last->begin_ns = span->begin_ns;
	}
	last->end_ns = span->end_ns;
	last->spent_ns[span->state] += span->end_ns - span->begin_ns;
}

static void charge(struct consumer *self, struct thread *thread, enum measure measure,
		   int64_t amount, uint64_t time_ns)
{
	/* Without context switches, only the library calls that sleep tell of states. */
	if (measure == AMOUNT_WAITED && amount > 0 && !thread->process->trace->schedules)
		take_state(self, thread,
			   &(struct state_span){ STATE_BLOCKED, time_ns, time_ns + amount });
	if (!heap_counter_charge(&((struct tracks *)self)->heap, thread, measure, amount, time_ns))
		g_error("out of memory");
}

static bool is_due(struct tracks *tracks, uint32_t source)
{
	return tracks->events_seen[source]++ % tracks->event_strides[source] == 0;
}

static void add_event(GArray *events, uint64_t time_ns, const char *text)
{
	struct track_event event = { time_ns, .text = label_cut(text, PAGE_TEXT_CHARACTERS) };

	g_array_append_val(events, event);
}

static void take_instant(struct consumer *self, struct thread *thread,
			 const struct instant *instant)
{
	if (!is_due((struct tracks *)self, instant_source(instant)))
		return;

	g_autoptr(GString) text = g_string_new(instant->name);

	for (uint32_t i = 0; i < instant->field_count; i++)
		g_string_append_printf(text, " %s=%s", instant->fields[i].name,
				       instant->fields[i].value);
	add_event(((struct track *)thread->data)->marks, instant->time_ns, text->str);
}

static void take_pause(struct consumer *self, struct thread *thread, const struct instant *pause)
{
	struct track_event event = { pause->time_ns, pause->pause_ns, NULL };

	if (is_due((struct tracks *)self, instant_source(pause)))
		g_array_append_val(((struct track *)thread->data)->pauses, event);
}

static struct track_counter *counter_named(struct track *track, const char *name)
{
	for (guint i = 0; i < track->counters->len; i++)
		if (strcmp(((struct track_counter *)track->counters->pdata[i])->name, name) == 0)
			return track->counters->pdata[i];

	struct track_counter *counter = g_new0(struct track_counter, 1);

	counter->name = g_strdup(name);
	counter->values = g_array_new(FALSE, FALSE, sizeof(struct counter_value));
	g_ptr_array_add(track->counters, counter);
	return counter;
}

static void end_batch(struct track_counter *counter)
{
	const struct counter_value *batch = counter->batch;

	for (int i = LOWEST; counter->batch_count && i <= LAST; i++)
		if (i == LAST || batch[i].value != batch[LAST].value)
			g_array_append_vals(counter->values, &batch[i], 1);
	counter->batch_count = 0;
}

static void add_value(struct track_counter *counter, struct counter_value given, uint64_t stride)
{
	struct counter_value *batch = counter->batch;

	if (!counter->batch_count || given.value < batch[LOWEST].value)
		batch[LOWEST] = given;
	if (!counter->batch_count || given.value > batch[HIGHEST].value)
		batch[HIGHEST] = given;
	batch[LAST] = given;
	if (++counter->batch_count >= stride)
		end_batch(counter);
}

/*
 * Choosing by id keeps each flow whole. A program that uses few ids many times might have none
 * chosen, or far too many steps. So the first ids are always chosen, and steps have limits.
 */
static void take_flow_step(struct tracks *tracks, struct track *track, uint64_t time_ns,
			   const char *id)
{
	uint64_t hash = g_str_hash(id) * 0x9e3779b97f4a7c15 >> 32;

	if (g_hash_table_size(tracks->early_flows) < EARLY_FLOWS)
		number_text(tracks->early_flows, id, &(uint32_t){ 0 });
	if (g_hash_table_contains(tracks->early_flows, id)
		    ? tracks->early_flow_steps++ < MOST_EVENTS
		    : hash % tracks->event_strides[FLOW_SOURCE] == 0 &&
			      tracks->events_seen[FLOW_SOURCE]++ < 2UL * MOST_EVENTS)
		add_event(track->flow_steps, time_ns, id);
}

static void take_extension(struct consumer *self, struct thread *thread,
			   const struct extension *given)
{
	struct tracks *tracks = (struct tracks *)self;
	struct track *track = thread->data;
	uint32_t source = extension_source(given);
	struct event event;

	lock_calls_take(&track->locks, given);
	if ((given->kind == EXTENSION_MARK && !is_due(tracks, source)) ||
	    !event_read(given->kind, given->bytes, given->size, &event))
		return;
	if (given->kind == EXTENSION_MARK)
		add_event(track->marks, given->time_ns, event.value);
	else if (given->kind == EXTENSION_FLOW)
		take_flow_step(tracks, track, given->time_ns, event.value);
	else if (event.is_finite)
		add_value(
			counter_named(track, event.name),
			(struct counter_value){ given->time_ns, g_ascii_strtod(event.value, NULL) },
			tracks->event_strides[source]);
}

void track_events_attach(struct tracks *tracks)
{
	const uint64_t *counts = tracks->plan->events;
	uint64_t sources = 0, all = 0;

	for (int i = 0; i < EVENT_SOURCES; i++) {
		sources += counts[i] > 0;
		all += counts[i];
	}
	for (int i = 0; i < EVENT_SOURCES; i++)
		tracks->event_strides[i] =
			all > MOST_EVENTS ? counts[i] * sources / MOST_EVENTS + 1 : 1;
	tracks->lacks_events = all > MOST_EVENTS;
	tracks->states_ns = tracks->plan->threads_ns / MOST_STATES;
	tracks->consumer.instant = take_instant;
	tracks->consumer.pause = take_pause;
	tracks->consumer.extension = take_extension;
	tracks->consumer.state = take_state;
	tracks->consumer.charge = charge;
}

static void clear_event(void *event)
{
	g_free(((struct track_event *)event)->text);
}

static GArray *new_events(void)
{
	GArray *events = g_array_new(FALSE, FALSE, sizeof(struct track_event));

	g_array_set_clear_func(events, clear_event);
	return events;
}

static void free_counter(void *data)
{
	struct track_counter *counter = data;

	g_array_unref(counter->values);
	g_free(counter->name);
	g_free(counter);
}

void track_events_init(struct track *track)
{
	track->states = g_array_new(FALSE, TRUE, sizeof(struct track_states));
	track->marks = new_events();
	track->pauses = new_events();
	track->flow_steps = new_events();
	track->counters = g_ptr_array_new_with_free_func(free_counter);
}

void track_events_finish(struct track *track)
{
	for (guint i = 0; i < track->counters->len; i++)
		end_batch(track->counters->pdata[i]);
}

void track_events_clear(struct track *track)
{
	g_array_unref(track->states);
	g_array_unref(track->marks);
	g_array_unref(track->pauses);
	g_array_unref(track->flow_steps);
	g_ptr_array_unref(track->counters);
}
