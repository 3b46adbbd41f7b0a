#include "converters/streams/tracker.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/units.h"
#include "converters/model/schedule.h"
#include "converters/model/tracker_inline.h"
#include "converters/sharing/sharing.h"
#include "converters/threads/idle.h"
#include "converters/threads/thread_label.h"

enum {
	INITIAL_STACK_CALLS = 16,
	/*
	 * A longer pause means that the recorder waited or was preempted, so it is not counted as
	 * CPU time.
	 */
	MAX_WORK_NS = 1000000,
	START_LOOK_NS = 5000, /* after such an interval, a look at the stack costs little */
	PS_PER_NS = 1000
};

/* Minutes of counting in one interval. More is damage, and could overflow. */
#define MAX_WORK_PS (1ULL << 47)

static uint64_t half_cost(uint64_t cost_ps)
{
	return (cost_ps << COST_PLACES) / PS_PER_NS / 2;
}

/* An element's depth never changes, so it is set here and not at each push. */
static int grow_stack(struct tracker *tracker)
{
	size_t old_depth = tracker->stack ? tracker->last - tracker->stack : 0;
	size_t depth = MAX(2 * old_depth, INITIAL_STACK_CALLS);

	if (depth > TRACE_MAX_DEPTH)
		return -E2BIG;

	struct call *stack = reallocarray(tracker->stack, depth + 1, sizeof *stack);

	if (!stack)
		return -ENOMEM;
	for (size_t i = old_depth; i < depth; i++)
		stack[i + 1] = (struct call){ .depth = i };
	tracker->stack = stack;
	tracker->last = stack + depth;
	tracker->position.innermost = stack + old_depth;
	return 0;
}

static void add_up_cost(struct tracker *tracker)
{
	tracker->spent_ps +=
		(tracker->position.calls - tracker->costed_calls) * tracker->call_cost_ps;
	tracker->costed_calls = tracker->position.calls;
}

void tracker_set_cost(struct tracker *tracker, uint64_t inside_ps, uint64_t total_ps)
{
	add_up_cost(tracker);
	tracker->call_cost_ps = total_ps;
	if (tracker->run->raw)
		return;
	tracker->callee_cost = half_cost(MIN(inside_ps, total_ps));
	tracker->caller_cost = half_cost(total_ps - MIN(inside_ps, total_ps));
}

static void require_memory(struct tracker *tracker, bool had_it)
{
	if (!had_it)
		run_lose(tracker->run, "out of memory: some amounts are not counted");
}

struct tracker *tracker_new(struct run *run, struct thread *thread, struct consumer *consumer,
			    uint64_t now_ns)
{
	struct tracker *tracker = calloc(1, sizeof *tracker);
	const struct process *process = thread->process;

	if (!tracker || grow_stack(tracker) < 0) {
		free(tracker);
		return NULL;
	}
	/* A sentinel: continuations = 1 stops the fast path from popping it. */
	tracker->stack[0] = (struct call){ .function = &tracker->outside, .continuations = 1 };
	tracker->position.now_ns = now_ns;
	tracker->position.corrected_ns = now_ns;
	tracker->begin_ns = now_ns;
	if (process->known_fates)
		tracker->fates = *process->known_fates;
	tracker->consumer = consumer;
	tracker->thread = thread;
	tracker->run = run;
	if (process->trace->schedules) {
		tracker->schedule = schedule_open(process->trace->schedules, thread, now_ns);
		require_memory(tracker, tracker->schedule != NULL);
	}
	if (tracker->schedule && consumer->state)
		schedule_report_to(tracker->schedule, consumer, thread);
	tracker_set_cost(tracker, process->cost_inside_ps, process->cost_total_ps);
	thread->begin_ns = MIN(thread->begin_ns, now_ns);
	if (consumer->begin_thread)
		consumer->begin_thread(consumer, thread);
	return tracker;
}

void tracker_begin_part(struct tracker *tracker, struct thread_part *part)
{
	tracker->part = part;
	part->spanning_count = MIN(tracker->position.innermost - tracker->stack, MAX_CUT_DEPTH);
}

static struct call_part part_of(const struct tracker *tracker, const struct call *call)
{
	return (struct call_part){ call->site,
				   tracker->position.corrected_ns - call->corrected_begin_ns,
				   call->flags };
}

void tracker_cut_part(struct tracker *tracker, struct thread_part *part)
{
	part->cut_count = MIN(tracker->position.innermost - tracker->stack, MAX_CUT_DEPTH);
	for (uint32_t depth = 0; depth < part->cut_count; depth++)
		part->cut[depth] = part_of(tracker, &tracker->stack[depth + 1]);
	tracker->part = NULL; /* these calls do not really end */
	tracker_leave_all(tracker, CALL_SUSPENDED, 0);
	tracker->part = part;
}

static void leave_part(struct tracker *tracker)
{
	if (tracker->sharing)
		sharing_end_span(tracker->sharing, NULL);
	tracker->part->thread = tracker->thread;
	tracker->part->sharing = tracker->sharing;
	tracker->sharing = NULL;
}

void tracker_finish(struct tracker *tracker, uint64_t now_ns)
{
	struct thread *thread = tracker->thread;
	struct trace *trace = thread->process->trace;
	uint64_t calls = tracker->position.calls + tracker->counted_calls;

	/* The stack still has the last call at each depth, however short the thread was. */
	thread_note_start(thread, tracker->stack + 1, tracker->last - tracker->stack, 0);
	if (tracker->sharing)
		sharing_keep_path(tracker->sharing, tracker_innermost(tracker));
	tracker_leave_all(tracker, CALL_UNFINISHED, now_ns);
	now_ns = MAX(now_ns, (uint64_t)tracker->position.now_ns);
	if (tracker->part)
		leave_part(tracker);
	if (tracker->sharing)
		sharing_play(tracker->sharing, now_ns);
	add_up_cost(tracker);

	uint64_t probe_ns =
		(tracker->spent_ps + tracker->counting_ps) / PS_PER_NS + tracker->paused_ns;

	thread->activity.lasted_ns += tracker->position.corrected_ns - tracker->begin_ns;
	thread->calls += calls;
	thread->counted_calls += tracker->counted_calls;
	thread->cost_ps += tracker->spent_ps;
	thread->end_ns = MAX(thread->end_ns, now_ns);
	trace->wall_ns = MAX(trace->wall_ns, now_ns);
	tracker->run->calls += calls;
	tracker->run->counted_calls += tracker->counted_calls;
	tracker->run->probe_ns += MIN(probe_ns, now_ns - tracker->begin_ns);
	schedule_close(tracker->schedule);
	if (tracker->consumer->end_thread)
		tracker->consumer->end_thread(tracker->consumer, thread);
	sharing_free(tracker->sharing);
	free(tracker->stack);
	free(tracker);
}

static void charge_split(struct tracker *tracker, const struct time_split *split, uint64_t time_ns)
{
	if (split->running_ns)
		tracker_charge(tracker, MEASURE_RUNNING, split->running_ns, time_ns);
	if (split->blocked_ns)
		tracker_charge(tracker, MEASURE_BLOCKED, split->blocked_ns, time_ns);
	if (split->preempted_ns)
		tracker_charge(tracker, MEASURE_PREEMPTED, split->preempted_ns, time_ns);
	if (split->switches)
		tracker_charge(tracker, AMOUNT_SWITCHES, split->switches, time_ns);
}

static void pass_wait(struct tracker *tracker, const struct span_part *part)
{
	uint64_t waited_ns = tracker->schedule ? (uint64_t)part->split.blocked_ns : part->kept_ns;

	idle_add_wait(&tracker->thread->activity, tracker->position.innermost->function, waited_ns);
	if (tracker->run->gathers_idle)
		tracker_charge(tracker, AMOUNT_WAITED, waited_ns, part->begin_ns);
}

static inline void pass_part(struct tracker *tracker, struct span_part *part, bool is_wait)
{
	if (tracker->schedule) {
		part->split = schedule_advance(tracker->schedule, part->begin_ns + part->raw_ns,
					       part->kept_ns);
		charge_split(tracker, &part->split, part->begin_ns);
	}
	if (is_wait)
		pass_wait(tracker, part);
	/* No probe ran between a sample and its answer, so that time is the call's own. */
	if (tracker->sharing && tracker->awaits_answer)
		sharing_wait(tracker->sharing, part->raw_ns);
	else if (tracker->sharing)
		sharing_pass(tracker->sharing, tracker_innermost(tracker), part);
}

static uint64_t scale(uint64_t amount, uint64_t part, uint64_t whole)
{
	return whole ? (unsigned __int128)amount * part / whole : 0;
}

/* Divides the interval at the consumer's cuts. */
static void pass_interval(struct tracker *tracker, struct span_part *rest, bool is_wait)
{
	const uint64_t *cuts_ns = tracker->consumer->cuts_ns;

	for (const uint64_t *cut_ns = cuts_ns; cut_ns < cuts_ns + 2; cut_ns++) {
		if (*cut_ns <= rest->begin_ns || *cut_ns - rest->begin_ns >= rest->raw_ns)
			continue;

		struct span_part part = { rest->begin_ns, .raw_ns = *cut_ns - rest->begin_ns };

		part.kept_ns = scale(rest->kept_ns, part.raw_ns, rest->raw_ns);
		part.work_ns = scale(rest->work_ns, part.raw_ns - part.kept_ns,
				     rest->raw_ns - rest->kept_ns);
		pass_part(tracker, &part, is_wait);
		rest->begin_ns = *cut_ns;
		rest->raw_ns -= part.raw_ns;
		rest->kept_ns -= part.kept_ns;
		rest->work_ns -= part.work_ns;
	}
	pass_part(tracker, rest, is_wait);
}

static inline void advance(struct tracker *tracker, uint64_t now_ns, uint64_t cost_before,
			   uint64_t cost_after)
{
	struct tracker_position *position = &tracker->position;
	struct span_part interval = { .begin_ns = position->now_ns };
	uint64_t corrected_ns = position->corrected_ns;

	tracker_advance(position, now_ns, cost_before + tracker->work_due, cost_after);
	interval.raw_ns = position->now_ns - interval.begin_ns;
	interval.kept_ns = position->corrected_ns - corrected_ns;
	interval.work_ns =
		MIN(tracker->work_due >> COST_PLACES, interval.raw_ns - interval.kept_ns);
	/* A play charges the work to the margins of the functions that it lies in. */
	position->innermost->function->margin_ns += interval.work_ns;
	tracker->awaits_answer &= !tracker->has_work;

	/* A wait is too long for a plain record, so the decoder's fast path never has one. */
	const struct call *call = position->innermost;
	bool is_wait = call->function->flags & FUNCTION_LIBRARY && !(call->flags & CALL_SUMMED) &&
		       idle_is_wait(call->function, interval.raw_ns);

	if (tracker->schedule || tracker->sharing || is_wait)
		pass_interval(tracker, &interval, is_wait);
	if (interval.raw_ns > START_LOOK_NS)
		thread_note_start(tracker->thread, tracker->stack + 1, call - tracker->stack,
				  position->now_ns);
	tracker->work_due = 0;
	tracker->has_work = tracker->awaits_answer = false;
}

/* Returns whether there is a sharing. Call it for each sign of counted calls. */
static bool begin_sharing(struct tracker *tracker)
{
	const struct consumer *consumer = tracker->consumer;

	if (!tracker->sharing && consumer->takes_sums && (consumer->enter || consumer->leave) &&
	    !(tracker->sharing = sharing_new(tracker->run, tracker->thread, tracker->consumer,
					     tracker->position.now_ns)))
		run_lose(tracker->run, "out of memory: some counted calls are missing");
	return tracker->sharing != NULL;
}

void tracker_take_sharing(struct tracker *tracker, const struct sharing *sharing)
{
	if (begin_sharing(tracker))
		sharing_merge(tracker->sharing, sharing);
}

static void end_innermost(struct tracker *tracker, uint32_t flags)
{
	if (tracker->sharing)
		sharing_leave(tracker->sharing, tracker->position.innermost);

	struct call *call = tracker_pop(&tracker->position);

	call->flags |= flags;
	if (tracker->part && call->depth < tracker->part->spanning_count) {
		tracker->part->ended[call->depth] = part_of(tracker, call);
		tracker->part->spanning_count = call->depth;
	}
	if (tracker->consumer->leave)
		tracker->consumer->leave(tracker->consumer, tracker->thread, call);
	if (call->flags & CALL_CAPTIONED)
		free(call->caption);
	require_memory(tracker, call_pass_amounts_up(call, true));
}

static struct call_caption *copy_caption(const struct tracker_entry *entry)
{
	struct call_caption *caption = malloc(sizeof *caption + entry->caption_size + 1);

	if (caption) {
		caption->size = entry->caption_size;
		caption->form = entry->caption_is_text ? CAPTION_OF_TEXT : CAPTION_OF_VALUES;
		memcpy(caption->bytes, entry->caption, caption->size);
		caption->bytes[caption->size] = 0;
	}
	return caption;
}

int tracker_enter(struct tracker *tracker, const struct tracker_entry *entry, uint64_t now_ns)
{
	struct tracker_position *position = &tracker->position;
	struct call_caption *caption = NULL;
	bool is_piece = entry->flags & CALL_COUNTED && entry->flags & CALL_RESUMED;

	/* No probe ran for a call that is resumed. */
	if (entry->flags & CALL_RESUMED)
		advance(tracker, now_ns, 0, 0);
	else
		advance(tracker, now_ns, tracker->caller_cost, tracker->callee_cost);
	tracker->fresh_pieces = is_piece ? tracker->fresh_pieces + 1 : 0;
	/* A piece has an exit, but no entry. */
	tracker->counting_ps += is_piece ? tracker->call_cost_ps / 2 : 0;

	if (entry->site->flags & SITE_CONTINUES_CALLER &&
	    position->innermost->function == entry->site->function) {
		position->innermost->continuations += !(entry->flags & CALL_REENTRY);
		return 0;
	}

	int failure = position->innermost == tracker->last ? grow_stack(tracker) : 0;

	if (failure)
		return failure;
	if (entry->caption && !(caption = copy_caption(entry)))
		return -ENOMEM;
	if (tracker->sharing)
		sharing_end_span(tracker->sharing, tracker_innermost(tracker));

	struct call *call =
		tracker_push(position, entry->site, entry->flags | (caption ? CALL_CAPTIONED : 0));

	call->caption = caption;
	call->count = entry->count;
	if (entry->flags & CALL_SPREAD)
		call->durations = entry->durations;
	position->calls += call_self(call, MEASURE_CALLS);
	if (is_piece && begin_sharing(tracker))
		sharing_add_piece(tracker->sharing, call);
	if (tracker->consumer->enter)
		tracker->consumer->enter(tracker->consumer, tracker->thread, call);
	if (entry->flags & CALL_REENTRY)
		end_innermost(tracker, 0);
	return 0;
}

void tracker_enter_omitted(struct tracker *tracker)
{
	tracker->position.innermost->continuations++;
	tracker->fresh_pieces = 0;
}

bool tracker_leave(struct tracker *tracker, uint32_t flags, uint64_t now_ns)
{
	struct tracker_position *position = &tracker->position;

	if (position->innermost == tracker->stack && tracker->stack->continuations == 1)
		return false;
	if (flags)
		advance(tracker, now_ns, 0, 0);
	else
		advance(tracker, now_ns, tracker->callee_cost, tracker->caller_cost);
	tracker->fresh_pieces = 0;
	if (position->innermost->continuations)
		position->innermost->continuations--;
	else
		end_innermost(tracker, flags);
	return true;
}

void tracker_leave_all(struct tracker *tracker, uint32_t flags, uint64_t now_ns)
{
	while (tracker_leave(tracker, flags, now_ns))
		continue;
}

void tracker_discount(struct tracker *tracker, uint64_t cost_ns)
{
	tracker->position.now_ns += cost_ns;
	tracker->position.innermost->function->margin_ns -= cost_ns;
}

void tracker_pass_pause(struct consumer *consumer, struct thread *thread, uint64_t begin_ns,
			uint64_t duration_ns, uint32_t depth)
{
	char name[64];

	snprintf(name, sizeof name, "recorder paused for %s", units_duration(duration_ns).text);
	if (consumer->pause)
		consumer->pause(consumer, thread,
				&(struct instant){ name, begin_ns, duration_ns, .depth = depth });
}

static void show_pause(struct tracker *tracker, uint64_t begin_ns, uint64_t duration_ns)
{
	const struct call *call = tracker_innermost(tracker);

	tracker->run->pause_count++;
	tracker->run->paused_ns += duration_ns;
	run_keep_pause(tracker->run, &(struct pause){ tracker->thread, call ? call->function : NULL,
						      begin_ns, duration_ns });
	tracker_pass_pause(tracker->consumer, tracker->thread, begin_ns, duration_ns,
			   call ? call->depth + 1 : 0);
}

void tracker_pause(struct tracker *tracker, uint64_t duration_ns, uint64_t now_ns)
{
	uint64_t last_ns = tracker->position.now_ns;

	duration_ns = now_ns > last_ns ? MIN(duration_ns, now_ns - last_ns) : 0;
	if (duration_ns > LONG_PAUSE_NS)
		show_pause(tracker, last_ns, duration_ns);
	if (duration_ns <= MAX_WORK_NS)
		tracker->paused_ns += duration_ns;
	if (!tracker->run->raw) {
		tracker_discount(tracker, duration_ns);
		tracker->unpaused_ns = now_ns + 1;
	}
	/* This pause was the answer. Any work so far is that of the probe that answered. */
	if (tracker->awaits_answer) {
		tracker->has_work = false;
		advance(tracker, now_ns, 0, 0);
	}
}

void tracker_work(struct tracker *tracker, uint64_t units, uint64_t unit_ps, uint64_t now_ns)
{
	uint64_t cost_ps = MIN((unsigned __int128)units * unit_ps, MAX_WORK_PS);

	tracker->counting_ps += cost_ps;
	tracker->has_work = true;
	if (!tracker->run->raw)
		tracker->work_due = MIN(tracker->work_due + (cost_ps << COST_PLACES) / PS_PER_NS,
					(MAX_WORK_PS << COST_PLACES) / PS_PER_NS);
	if (begin_sharing(tracker))
		sharing_work(tracker->sharing, units, tracker->position.now_ns, now_ns);
}

static void add_counted_calls(struct tracker *tracker, const struct site *site, uint64_t calls)
{
	tracker->counted_calls += calls;
	site->function->counted_calls += calls;
}

bool tracker_take_played(struct tracker *tracker, const struct call *call)
{
	add_counted_calls(tracker, call->site, call->count);
	tracker->run->samples += call->samples;
	return !begin_sharing(tracker) || sharing_take_played(tracker->sharing, call);
}

void tracker_count(struct tracker *tracker, const struct arc_counter *counter, uint64_t calls,
		   uint64_t unit_ps)
{
	double cost_ns = (double)calls * counter->work * (double)unit_ps / PS_PER_NS;

	if (counter_counts_calls(counter))
		add_counted_calls(tracker, counter->site, calls);
	if (calls && begin_sharing(tracker))
		sharing_count(tracker->sharing, counter, calls, tracker->run->raw ? 0 : cost_ns);
}

/* Of the last `pieces` that were opened, those that are calls and not split-off parts. */
static uint32_t count_calls_among(const struct tracker *tracker, uint32_t pieces)
{
	const struct call *call = tracker->position.innermost;

	for (; pieces > call->continuations; call--)
		pieces -= call->continuations + 1;
	return tracker->position.innermost - call;
}

bool tracker_sample(struct tracker *tracker, struct thread_sample sample)
{
	if (sample.opened > tracker->fresh_pieces || !sample.interval_ns)
		return false;

	bool shares = begin_sharing(tracker);

	advance(tracker, sample.time_ns, 0, 0);
	sample.time_ns = tracker->position.now_ns;
	sample.opened = count_calls_among(tracker, sample.opened);
	sample.depth = tracker->position.innermost - tracker->stack;
	tracker->fresh_pieces = 0;
	tracker->awaits_answer = true;
	tracker->run->samples++;
	/* A sample that was asked for during a pause has the time of its end, and is of no call. */
	if (shares && sample.time_ns >= tracker->unpaused_ns)
		sharing_sample(tracker->sharing, tracker_innermost(tracker), &sample);
	if (tracker->consumer->sample)
		tracker->consumer->sample(tracker->consumer, tracker->thread, &sample);
	return true;
}

void tracker_timer_sample(struct tracker *tracker, struct function *function, uint32_t time_ns)
{
	tracker->run->timer_samples++;
	if (tracker->sharing)
		sharing_timer_sample(tracker->sharing, function, time_ns);
}

void tracker_charge(struct tracker *tracker, enum measure measure, int64_t amount, uint64_t now_ns)
{
	struct call *call = tracker_innermost(tracker);

	if (call)
		require_memory(tracker, call_charge(call, measure, amount));
	if (tracker->consumer->charge)
		tracker->consumer->charge(tracker->consumer, tracker->thread, measure, amount,
					  now_ns);
}

void tracker_instant(struct tracker *tracker, const struct instant *instant)
{
	struct instant placed = *instant;

	placed.depth = tracker->position.innermost - tracker->stack;
	if (tracker->consumer->instant)
		tracker->consumer->instant(tracker->consumer, tracker->thread, &placed);
}

static void recaption(struct tracker *tracker, const struct extension *extension)
{
	struct call *call = tracker->position.innermost;

	/* Then it is about a split-off part or an omitted call, or no call is open. */
	if (call->continuations || call->flags & CALL_SUMMED)
		return;

	struct call_caption *old = call->flags & CALL_CAPTIONED ? call->caption : NULL;
	struct call_caption *caption = call_caption_after(old, call->function, extension);

	if (caption) {
		free(old);
		call->caption = caption;
		call->flags |= CALL_CAPTIONED;
	}
	if (tracker->consumer->recaption)
		tracker->consumer->recaption(tracker->consumer, tracker->thread, call, extension);
}

void tracker_extension(struct tracker *tracker, struct extension extension)
{
	extension.depth = tracker->position.innermost - tracker->stack;
	if (extension.kind == EXTENSION_CAPTION || extension.kind == EXTENSION_RESULT)
		recaption(tracker, &extension);
	else if (tracker->consumer->extension)
		tracker->consumer->extension(tracker->consumer, tracker->thread, &extension);
}

struct call *tracker_innermost(struct tracker *tracker)
{
	return tracker->position.innermost == tracker->stack ? NULL : tracker->position.innermost;
}
