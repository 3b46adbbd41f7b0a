#include "converters/analysis/filter/filter.h"

#include "converters/analysis/filter/filter_estimates.h"
#include "converters/analysis/filter/held_events.h"
#include "converters/analysis/filter/twin_sites.h"

enum {
	CANDIDATE = 1 << 8 /* in a call's data, beside its scopes: it may be kept */
};

/* One moment, on a thread's true clock and on its corrected clock. */
struct dual_time {
	uint64_t true_ns;
	uint64_t corrected_ns;
};

struct filtered_thread {
	/*
	 * Copies of the open calls that may be kept. Until a copy ends, its self_ns holds the sum
	 * of its kept callees. The copies from `entered` on have not been passed on yet, because
	 * they may prove too short or outside the range.
	 */
	GArray *calls;
	uint32_t entered;
	unsigned scopes; /* of the innermost open call */
	struct chosen_cursor cursor;
	bool keeps_last_entry;
	struct held_events held; /* the lock events of those copies */
	struct dual_time latest;
	struct dual_time range_begin;
	struct dual_time range_end;
	struct filter_estimates *estimates; /* NULL before the first play */
};

struct filtering {
	struct consumer consumer;
	struct consumer *next;
	struct filter filter;
	struct filter_rule rule;
	GArray *verdicts; /* uint16_t, by function */
	GHashTable *twins;
	GPtrArray *threads; /* by index; NULL if left out */
	bool kept_any;
};

static uint16_t *verdict_of(struct filtering *filtering, const struct function *function)
{
	if (function->index >= filtering->verdicts->len)
		g_array_set_size(filtering->verdicts, function->index + 1);

	uint16_t *verdict = &g_array_index(filtering->verdicts, uint16_t, function->index);

	if (!*verdict)
		*verdict = filter_judge(&filtering->filter, function);
	return verdict;
}

/* Returns the scopes that --caption and --flow open at this call. */
static unsigned choose(struct filtering *filtering, const struct thread *thread,
		       struct filtered_thread *state, struct call *call)
{
	if (call->flags & CALL_SUMMED)
		return twin_scopes(call->site);

	unsigned scopes = chosen_calls_next(filtering->filter.chosen, &state->cursor, thread, call);

	if (scopes)
		call->site = twin_sites_get(filtering->twins, call->site, scopes);
	return scopes;
}

/* If `boundary` lies between two events, finds what the corrected clock read there. */
static void interpolate(struct dual_time *boundary, struct dual_time before, struct dual_time after)
{
	if (boundary->true_ns <= before.true_ns || boundary->true_ns > after.true_ns)
		return;

	unsigned __int128 span_ns = after.corrected_ns - before.corrected_ns;

	boundary->corrected_ns =
		before.corrected_ns +
		span_ns * (boundary->true_ns - before.true_ns) / (after.true_ns - before.true_ns);
}

static void move_to(struct filtered_thread *state, struct dual_time now)
{
	interpolate(&state->range_begin, state->latest, now);
	interpolate(&state->range_end, state->latest, now);
	state->latest = now;
}

static bool is_in_range(const struct filtered_thread *state, uint64_t time_ns)
{
	return time_ns >= state->range_begin.true_ns && time_ns < state->range_end.true_ns;
}

static void enter_waiting(struct filtering *filtering, struct thread *thread,
			  struct filtered_thread *state)
{
	for (; state->entered < state->calls->len; state->entered++) {
		struct call *call = &g_array_index(state->calls, struct call, state->entered);

		/*
		 * No play counts the calls that --min-duration keeps, so a piece stands for its
		 * call.
		 */
		if (call->flags & CALL_COUNTED && filtering->filter.min_duration_ns)
			call->flags &= ~CALL_RESUMED;
		if (call->begin_ns < state->range_begin.true_ns) {
			call->begin_ns = state->range_begin.true_ns;
			call->corrected_begin_ns = state->range_begin.corrected_ns;
			call->flags |= CALL_RESUMED;
		}
		filtering->kept_any |= !(call->flags & CALL_ESTIMATED) || call->count;
		if (filtering->next->enter)
			filtering->next->enter(filtering->next, thread, call);
		held_events_pass(&state->held, state->entered + 1, filtering->next, thread);
	}
}

/* For a call of a play or a summary. Returns whether it lies in the range. */
static bool note_played(const struct filtering *filtering, struct filtered_thread *state,
			struct call *call, struct filter_place place)
{
	bool in_range = is_in_range(state, call->begin_ns);

	if (!state->estimates)
		state->estimates = filter_estimates_new(&filtering->rule);
	filter_estimates_add(state->estimates, call, place, in_range);
	return in_range;
}

static void enter(struct consumer *self, struct thread *thread, struct call *call)
{
	struct filtering *filtering = (struct filtering *)self;
	const struct filter *filter = &filtering->filter;
	struct filtered_thread *state = filtering->threads->pdata[thread->index];

	if (!state)
		return;

	unsigned verdict = *verdict_of(filtering, call->function) |
			   (filter->chosen ? choose(filtering, thread, state, call) : 0);
	uint32_t depth = state->calls->len;
	struct filter_place place = filter_step(
		&filtering->rule, (struct filter_place){ depth, .scopes = state->scopes }, verdict);
	bool in_time = call->begin_ns < state->range_end.true_ns;

	if (call->flags & CALL_SUMMED)
		in_time = note_played(filtering, state, call, place);
	if (!(call->flags & CALL_ESTIMATED))
		move_to(state, (struct dual_time){ call->begin_ns, call->corrected_begin_ns });
	call->data.number = state->scopes = place.scopes;
	state->keeps_last_entry = false;
	if (!place.kept || !in_time)
		return;
	call->data.number |= CANDIDATE;
	state->keeps_last_entry = true;
	g_array_append_val(state->calls, *call);

	struct call *copy = &g_array_index(state->calls, struct call, depth);

	copy->site = twin_original(call->site);
	copy->depth = depth;
	copy->flags &= ~CALL_MEASURED;
	copy->self_ns = 0;
	copy->samples = 0;
	if (call->flags & CALL_ESTIMATED)
		copy->cost_ns = 0;
	if (!filter->min_duration_ns && call->begin_ns >= state->range_begin.true_ns)
		enter_waiting(filtering, thread, state);
}

/* Moves the call's uncertainty margin from its caller to its function, or back if `sign` is -1. */
static void move_margin(struct call *call, int sign)
{
	int64_t margin_ns = sign * (2 * call->total_ns - (call->end_ns - call->begin_ns));

	call->function->margin_ns += margin_ns;
	if (call->depth)
		call_parent(call)->function->margin_ns -= margin_ns;
}

/* Ends the innermost kept call, which stands for `call`, no later than the end of the range. */
static void leave_kept(struct filtering *filtering, struct thread *thread,
		       struct filtered_thread *state, const struct call *call)
{
	struct call *kept = &g_array_index(state->calls, struct call, --state->entered);
	bool is_played = call->flags & CALL_ESTIMATED;
	bool is_cut = call->end_ns > state->range_end.true_ns;
	struct dual_time end = is_cut ? state->range_end : state->latest;

	kept->flags |= is_cut ? CALL_SUSPENDED : call->flags & ~(CALL_MEASURED | CALL_RESUMED);
	kept->end_ns = is_played ? call->end_ns : end.true_ns;
	kept->total_ns = is_played ? call->total_ns : end.corrected_ns - kept->corrected_begin_ns;
	kept->self_ns = kept->total_ns - kept->self_ns;
	if (is_played)
		call_weigh_share(kept, 1);
	else
		move_margin(kept, 1);
	if (kept->depth)
		call_parent(kept)->self_ns += kept->total_ns;
	if (filtering->next->leave)
		filtering->next->leave(filtering->next, thread, kept);
}

static struct call *innermost_candidate(const struct filtered_thread *state)
{
	return &g_array_index(state->calls, struct call, state->calls->len - 1);
}

/* A played call's samples and cost go where its time does. */
static void add_evidence(struct call *kept, const struct call *played)
{
	if (!(kept->flags & CALL_ESTIMATED))
		return;
	kept->samples += played->samples;
	kept->cost_ns += played->cost_ns;
}

static void leave(struct consumer *self, struct thread *thread, struct call *call)
{
	struct filtering *filtering = (struct filtering *)self;
	struct filtered_thread *state = filtering->threads->pdata[thread->index];
	bool is_played = call->flags & CALL_ESTIMATED;

	/* The caller gets this call's margin. leave_kept() moves it back if the call is kept. */
	if (is_played)
		call_weigh_share(call, -1);
	else
		move_margin(call, -1);
	if (!state)
		return;
	if (!is_played)
		move_to(state, (struct dual_time){ call->end_ns,
						   call->corrected_begin_ns + call->total_ns });
	else if (state->calls->len)
		add_evidence(innermost_candidate(state), call);
	state->scopes = call->depth ? call_parent(call)->data.number & ALL_SCOPES : 0;
	if (!(call->data.number & CANDIDATE))
		return;

	uint64_t range_begin_ns = state->range_begin.true_ns;

	if (call->total_ns >= filtering->filter.min_duration_ns &&
	    (call->begin_ns >= range_begin_ns || call->end_ns > range_begin_ns))
		enter_waiting(filtering, thread, state);

	bool kept = state->entered == state->calls->len;

	if (kept)
		leave_kept(filtering, thread, state, call);
	if (!call_pass_amounts_up(innermost_candidate(state), kept))
		g_error("out of memory");
	g_array_set_size(state->calls, state->calls->len - 1);
	held_events_drop_deeper(&state->held, state->calls->len);
	self->stop = filtering->next->stop;
}

static void recaption(struct consumer *self, struct thread *thread, struct call *call,
		      const struct extension *cause)
{
	struct filtering *filtering = (struct filtering *)self;
	struct filtered_thread *state = filtering->threads->pdata[thread->index];

	if (!state || !(call->data.number & CANDIDATE) || !(call->flags & CALL_CAPTIONED))
		return;

	struct call *copy = innermost_candidate(state);

	copy->caption = call->caption;
	copy->flags |= CALL_CAPTIONED;
	if (state->entered == state->calls->len && filtering->next->recaption)
		filtering->next->recaption(filtering->next, thread, copy, cause);
}

static void charge(struct consumer *self, struct thread *thread, enum measure measure,
		   int64_t amount, uint64_t time_ns)
{
	struct filtering *filtering = (struct filtering *)self;
	struct filtered_thread *state = filtering->threads->pdata[thread->index];

	if (!state || !is_in_range(state, time_ns))
		return;
	if (state->calls->len && !call_charge(innermost_candidate(state), measure, amount))
		g_error("out of memory");
	if (filtering->next->charge)
		filtering->next->charge(filtering->next, thread, measure, amount, time_ns);
}

/* Returns whether an event between calls is kept, and if so sets its depth among the kept calls. */
static bool place_event(struct filtering *filtering, struct thread *thread, uint64_t time_ns,
			uint32_t *depth)
{
	struct filtered_thread *state = filtering->threads->pdata[thread->index];

	if (!state || state->scopes & EXCLUDED ||
	    ((filtering->rule.scopes || filtering->filter.groups) && !state->calls->len) ||
	    !is_in_range(state, time_ns))
		return false;
	if (filtering->filter.min_duration_ns && filtering->next->ignores_event_depths)
		return true;
	/* The event keeps the calls around it, however short. */
	if (state->latest.true_ns < state->range_begin.true_ns)
		move_to(state, (struct dual_time){ state->range_begin.true_ns,
						   state->latest.corrected_ns });
	enter_waiting(filtering, thread, state);
	*depth = state->entered;
	return true;
}

/* A wait lasts as long as its library call, so it is kept with that call or not at all. */
static void take_lock_event(const struct filtering *filtering, struct thread *thread,
			    struct extension placed)
{
	struct filtered_thread *state = filtering->threads->pdata[thread->index];

	if (!state || !state->keeps_last_entry)
		return;
	placed.depth = state->calls->len;
	if (state->entered == placed.depth) {
		filtering->next->extension(filtering->next, thread, &placed);
		return;
	}
	placed.time_ns = MAX(placed.time_ns, state->range_begin.true_ns);
	held_events_add(&state->held, &placed);
}

static void extension(struct consumer *self, struct thread *thread, const struct extension *given)
{
	struct filtering *filtering = (struct filtering *)self;
	struct extension placed = *given;

	if (given->kind == EXTENSION_LOCK)
		take_lock_event(filtering, thread, placed);
	else if (place_event(filtering, thread, given->time_ns, &placed.depth))
		filtering->next->extension(filtering->next, thread, &placed);
}

static void sample(struct consumer *self, struct thread *thread, const struct thread_sample *given)
{
	struct filtering *filtering = (struct filtering *)self;
	struct thread_sample placed = *given;

	/* A sample must not keep the short calls around it, as other events do. */
	if (filtering->filter.min_duration_ns ||
	    !place_event(filtering, thread, given->time_ns, &placed.depth))
		return;

	const struct filtered_thread *state = filtering->threads->pdata[thread->index];

	for (placed.opened = 0; placed.opened < MIN(given->opened, placed.depth); placed.opened++) {
		const struct call *call = innermost_candidate(state) - placed.opened;

		if (!(call->flags & CALL_COUNTED) || call->begin_ns < given->time_ns)
			break;
	}
	filtering->next->sample(filtering->next, thread, &placed);
}

static void take_state(struct consumer *self, struct thread *thread, const struct state_span *span)
{
	struct filtering *filtering = (struct filtering *)self;
	const struct filtered_thread *state = filtering->threads->pdata[thread->index];

	if (!state)
		return;

	struct state_span part = { span->state, MAX(span->begin_ns, state->range_begin.true_ns),
				   MIN(span->end_ns, state->range_end.true_ns) };

	if (part.begin_ns < part.end_ns)
		filtering->next->state(filtering->next, thread, &part);
}

static void instant(struct consumer *self, struct thread *thread, const struct instant *given)
{
	struct filtering *filtering = (struct filtering *)self;
	struct instant placed = *given;

	if ((given->pause_ns && given->pause_ns < filtering->filter.min_duration_ns) ||
	    !place_event(filtering, thread, given->time_ns, &placed.depth))
		return;
	(given->pause_ns ? filtering->next->pause : filtering->next->instant)(filtering->next,
									      thread, &placed);
}

static void begin_thread(struct consumer *self, struct thread *thread)
{
	struct filtering *filtering = (struct filtering *)self;
	const struct filter *filter = &filtering->filter;

	if (thread->index >= filtering->threads->len)
		g_ptr_array_set_size(filtering->threads, thread->index + 1);
	if (!filter_keeps_thread(filter, thread))
		return;

	struct filtered_thread *state = g_new0(struct filtered_thread, 1);

	state->calls = g_array_new(FALSE, FALSE, sizeof(struct call));
	held_events_init(&state->held);
	state->range_begin.true_ns = filter->has_range ? filter->range_begin_ns : 0;
	state->range_end.true_ns = filter->has_range ? filter->range_end_ns : UINT64_MAX;
	filtering->threads->pdata[thread->index] = state;
	if (filtering->next->begin_thread)
		filtering->next->begin_thread(filtering->next, thread);
}

static void end_thread(struct consumer *self, struct thread *thread)
{
	struct filtering *filtering = (struct filtering *)self;
	struct filtered_thread *state = g_steal_pointer(&filtering->threads->pdata[thread->index]);

	if (!state)
		return;
	if (state->estimates) {
		filter_estimates_mark(state->estimates, (uint16_t *)filtering->verdicts->data);
		filter_estimates_free(state->estimates);
	}
	g_array_unref(state->calls);
	held_events_clear(&state->held);
	g_free(state);
	if (filtering->next->end_thread)
		filtering->next->end_thread(filtering->next, thread);
}

static struct consumer *clone_consumer(const struct consumer *self)
{
	const struct filtering *filtering = (const struct filtering *)self;

	return filter_open(&filtering->filter, filtering->next->clone(filtering->next));
}

static void merge(struct consumer *self, struct consumer *clone, const struct run *shard)
{
	struct filtering *into = (struct filtering *)self;
	const struct filtering *from = (const struct filtering *)clone;

	into->kept_any |= from->kept_any;
	for (guint i = 0; i < from->verdicts->len; i++)
		*verdict_of(into, shard->functions[i]->merged_into) |=
			g_array_index(from->verdicts, uint16_t, i);
	into->next->merge(into->next, from->next, shard);
	filter_close(clone);
}

struct consumer *filter_open(const struct filter *filter, struct consumer *next)
{
	struct filtering *filtering = g_new(struct filtering, 1);

	*filtering = (struct filtering){
		.consumer = { .begin_thread = begin_thread,
			      .enter = enter,
			      .leave = leave,
			      .recaption = recaption,
			      .instant = next->instant ? instant : NULL,
			      .pause = next->pause ? instant : NULL,
			      .extension = next->extension ? extension : NULL,
			      .sample = next->sample ? sample : NULL,
			      .state = next->state ? take_state : NULL,
			      .charge = charge,
			      .clone = next->clone ? clone_consumer : NULL,
			      .merge = merge,
			      .cuts_ns = { filter->range_begin_ns, filter->range_end_ns },
			      .takes_sums = next->takes_sums && !filter->min_duration_ns,
			      .needs_streams = next->needs_streams || filter->has_range ||
					       filter->tids || filter->chosen,
			      .takes_kept = next->takes_kept,
			      .end_thread = end_thread },
		.next = next,
		.filter = *filter,
		.rule = filter_rule_of(filter),
		.verdicts = g_array_new(FALSE, TRUE, sizeof(uint16_t)),
		.twins = twin_sites_new(),
		.threads = g_ptr_array_new(),
	};
	return &filtering->consumer;
}

static void mark_estimates(const struct filtering *filtering, struct run *run)
{
	bool lacks_play = filtering->filter.min_duration_ns;

	for (uint32_t i = 0; i < run->function_count; i++) {
		struct function *function = run->functions[run->functions[i]->merged->index];
		unsigned verdict = i < filtering->verdicts->len
					   ? g_array_index(filtering->verdicts, uint16_t, i)
					   : 0;

		if (lacks_play && function->counted_calls)
			verdict = CALLS_ESTIMATED | CALLERS_ESTIMATED;
		function->calls_estimated |= !!(verdict & CALLS_ESTIMATED);
		function->callers_estimated |= !!(verdict & CALLERS_ESTIMATED);
	}
	if (lacks_play && run->counted_calls && filtering->next->takes_sums)
		run_warn(run,
			 "--min-duration keeps a counted call only if it was seen to last that "
			 "long; 'ctrace record --every-call' times them all");
}

int filter_finish(const struct consumer *self, struct run *run, struct error *error)
{
	const struct filtering *filtering = (const struct filtering *)self;
	const struct filter *filter = &filtering->filter;

	for (uint32_t i = 0; filter->has_range && i < run->trace_count; i++) {
		uint64_t wall_ns = run->traces[i]->wall_ns;

		run->outside_range_ns += MIN(filter->range_begin_ns, wall_ns) + wall_ns -
					 MIN(filter->range_end_ns, wall_ns);
	}
	/* A left-out thread makes no other idle, and chosen_calls_finish() does not miss it. */
	for (uint32_t i = 0; i < run->thread_count; i++) {
		struct activity *activity = &run->threads[i]->activity;

		if (!filter_keeps_thread(filter, run->threads[i]))
			activity->lasted_ns = activity->waited_ns = 0;
	}
	mark_estimates(filtering, run);
	if (filtering->next->stop)
		return 0;
	if (filter->chosen && chosen_calls_finish(filter->chosen, run, error) < 0)
		return -1;
	return filter_require_matches(filter, run, filtering->kept_any, error);
}

void filter_close(struct consumer *self)
{
	struct filtering *filtering = (struct filtering *)self;

	g_array_unref(filtering->verdicts);
	g_hash_table_unref(filtering->twins);
	g_ptr_array_unref(filtering->threads);
	g_free(filtering);
}
