#include "converters/readers/lttng/thread.h"

#include <glib.h>
#include <string.h>

#include "common/format/lttng_format.h"
#include "converters/streams/tracker.h"

enum {
	MAX_WAITING = 8 * RESTATE_ENTRIES,
	/*
	 * Each event earns credit, and looking ahead spends it, so that no trace takes quadratic
	 * time.
	 */
	CREDIT_PER_EVENT = 64,
	MAX_CREDIT = 16 * MAX_WAITING,
	PS_PER_NS = 1000,
};

struct frame {
	uint64_t serial;
	uint32_t depth;
	const struct site *site;
};

struct lttng_thread {
	struct run *run;
	struct thread *thread;
	struct consumer *consumer;
	struct event_faults *faults;
	struct tracker *tracker;
	GArray *stack; /* struct frame */

	/* About the events as they arrive, before any waiting. */
	bool unfiltered;
	bool restating;
	bool begins_inside; /* its first new call has callers */
	bool has_own_calls; /* a call has begun or ended, not only been resumed */
	bool has_pieces;    /* from the filter, so that a play must follow */
	bool has_play;
	bool awaits_counts;
	bool knows_counts; /* `counts` is the number of the last one */
	uint64_t counts;
	uint64_t sampled_program_ns;
	uint64_t last_opened;
	uint64_t last_closed;
	uint64_t arrived_ns;

	GArray *waiting; /* struct named_event; see named_event_keep() */
	guint next;
	guint horizon; /* events before this index can be played without waiting */
	guint credit;

	/* Of the last event that was played. */
	uint64_t time_ns;
	uint64_t program_ns;
	uint64_t
		waited_ns; /* for a sample's answer: `time_ns` is after that, `program_ns` before */
};

struct lttng_thread *lttng_thread_new(struct run *run, struct thread *thread,
				      struct consumer *consumer, struct event_faults *faults)
{
	struct lttng_thread *self = g_new(struct lttng_thread, 1);

	*self = (struct lttng_thread){ .run = run,
				       .thread = thread,
				       .consumer = consumer,
				       .faults = faults,
				       .stack = g_array_new(FALSE, FALSE, sizeof(struct frame)),
				       .waiting = g_array_new(FALSE, FALSE,
							      sizeof(struct named_event)),
				       .credit = MAX_CREDIT };
	return self;
}

void lttng_thread_unfiltered(struct lttng_thread *self)
{
	self->unfiltered = true;
}

static bool closes(const struct named_event *event)
{
	return named_layouts[event->kind].fields == FIELDS_CLOSING;
}

static bool is_inside_call(const struct named_event *event)
{
	return event->kind >= NAMED_ALLOCATE;
}

static bool is_new(const struct named_event *event)
{
	return event->kind == NAMED_ENTRY || event->kind == NAMED_RESUME ||
	       event->kind == NAMED_PIECE;
}

static const struct frame *frame_at(const GArray *frames, guint index)
{
	return &g_array_index(frames, struct frame, index);
}

/* How many of the open calls began no later than this one. Serial numbers rise with depth. */
static guint count_up_to(const GArray *frames, uint64_t serial)
{
	guint low = 0, high = frames->len;

	while (low < high) {
		guint middle = high - 1 - (high - low - 1) / 2;

		if (frame_at(frames, middle)->serial <= serial)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The call's place in the stack, counted from 1; or 0. */
static guint place_of(const GArray *frames, uint64_t serial)
{
	guint count = count_up_to(frames, serial);

	return count && frame_at(frames, count - 1)->serial == serial ? count : 0;
}

static void abandon_above(struct lttng_thread *self, guint count)
{
	for (; self->stack->len > count; g_array_set_size(self->stack, self->stack->len - 1)) {
		tracker_leave(self->tracker, CALL_UNFINISHED, self->time_ns);
		self->faults->unseen_exits++;
	}
}

static void open_call(struct lttng_thread *self, const struct frame *frame, uint32_t flags,
		      const char *caption)
{
	struct tracker_entry entry = { .site = frame->site,
				       .flags = flags,
				       .caption = caption,
				       .caption_size = caption ? strlen(caption) : 0,
				       .caption_is_text = true };

	if (tracker_enter(self->tracker, &entry, self->time_ns) < 0)
		self->faults->overflowed = true;
	else if (!(flags & CALL_REENTRY))
		g_array_append_val(self->stack, *frame);
}

/*
 * Opens a placeholder for lost callers, so that a call does not seem to come from its caller's
 * caller. Callers that a filter left out get no placeholder.
 */
static void bridge_hole(struct lttng_thread *self, uint32_t depth, uint64_t caller)
{
	const struct frame *innermost =
		self->stack->len ? frame_at(self->stack, self->stack->len - 1) : NULL;

	if (!self->unfiltered || !innermost || innermost->depth + 1 >= depth ||
	    innermost->serial >= caller)
		return;
	struct function *lost =
		run_function(self->run, &(struct function){ .source_name = LOST_CALLS_NAME });
	struct frame frame = { caller, depth - 1,
			       lost ? run_site(self->run, &(struct site){ .function = lost })
				    : NULL };

	if (frame.site)
		open_call(self, &frame, CALL_RESUMED, NULL);
}

static void advance(struct lttng_thread *self, const struct named_event *event)
{
	/* A sample and its pieces have one time, though each was sent a little later. */
	bool is_simultaneous = event->late_ns && event->program_ns == self->program_ns;
	uint64_t time_ns = is_simultaneous ? self->time_ns : MAX(self->time_ns, event->time_ns);
	uint64_t elapsed_ns = time_ns - self->time_ns;
	uint64_t own_ns = event->program_ns - self->program_ns;

	own_ns -= MIN(self->waited_ns, own_ns);

	uint64_t cost_ns = self->program_ns && own_ns < elapsed_ns ? elapsed_ns - own_ns : 0;

	/* Counting can cost much between two events, but the recorder did not pause. */
	if (self->has_pieces && cost_ns > LONG_PAUSE_NS && !self->run->raw)
		tracker_discount(self->tracker, cost_ns);
	else if (cost_ns)
		tracker_pause(self->tracker, cost_ns, self->time_ns + cost_ns);
	self->waited_ns = 0;
	self->time_ns = time_ns;
	self->program_ns = event->program_ns;
}

static void take_work(struct lttng_thread *self, const struct named_event *event)
{
	if (event->work_ns)
		tracker_work(self->tracker, event->work_ns, PS_PER_NS, self->time_ns);
}

/* It is sent as the thread answers, and no probe has run in between. */
static void play_sample(struct lttng_thread *self, const struct named_event *event)
{
	advance(self, event);
	take_work(self, event);
	if (!tracker_sample(self->tracker,
			    (struct thread_sample){ self->time_ns, event->sample.interval_ns,
						    .opened = event->sample.pieces }))
		return;
	self->time_ns += event->late_ns;
	self->waited_ns = event->late_ns;
	tracker_pause(self->tracker, 0, self->time_ns);
}

/*
 * Returns how many of the open calls the event proves to be still open, or -1 if it cannot tell. If
 * the caller's events are filtered out, the nearest call that has events counts as the caller.
 */
static int callers_confirmed(const struct lttng_thread *self, const struct named_event *event)
{
	guint place = is_new(event) ? 0 : place_of(self->stack, event->serial);

	if (place)
		return (int)place;
	if (event->depth == 0)
		return 0;
	if (closes(event))
		return -1;
	if ((place = place_of(self->stack, event->caller)))
		return (int)place;
	if (event->after_loss || self->unfiltered)
		return -1;
	if (!self->stack->len)
		return self->program_ns ? 0 : -1;
	const struct frame *innermost = frame_at(self->stack, self->stack->len - 1);

	return innermost->depth + 1 < event->depth && innermost->serial < event->caller
		       ? (int)self->stack->len
		       : -1;
}

static void play_inside_call(struct lttng_thread *self, const struct named_event *event)
{
	guint place = place_of(self->stack, event->serial);

	/*
	 * Drops an event whose call was lost. Under a filter, the event goes to the nearest call
	 * that was kept.
	 */
	if (self->unfiltered && event->serial && !place)
		return;
	if (place || !event->serial)
		abandon_above(self, place);
	if (event->kind == NAMED_SAMPLE)
		play_sample(self, event);
	else if (event->kind == NAMED_ALLOCATE)
		tracker_allocate(self->tracker, &event->block, event->time_ns);
	else if (event->kind == NAMED_FREE)
		tracker_release(self->tracker, &event->block, event->time_ns);
	else if (event->kind == NAMED_EXTENSION)
		tracker_extension(self->tracker, event->extension);
	else
		tracker_charge(self->tracker, named_layouts[event->kind].measure,
			       (int64_t)event->block.bytes, event->time_ns);
}

static void play(struct lttng_thread *self, const struct named_event *event, guint kept)
{
	struct frame frame = { event->serial, event->depth, event->site };
	bool is_open = kept && frame_at(self->stack, kept - 1)->serial == event->serial;

	self->credit = MIN(self->credit + CREDIT_PER_EVENT, MAX_CREDIT);
	if (event->kind == NAMED_OPEN && is_open)
		return;
	abandon_above(self, kept);
	advance(self, event);
	take_work(self, event);
	if (!is_open) {
		self->faults->unseen_entries += !is_new(event);
		open_call(self, &frame,
			  event->kind == NAMED_ENTRY
				  ? event->flags
				  : CALL_RESUMED | (event->flags & (CALL_INHERITED | CALL_COUNTED)),
			  event->text);
	}
	if (closes(event) && place_of(self->stack, event->serial)) {
		tracker_leave(self->tracker,
			      event->kind == NAMED_SUSPEND ? CALL_SUSPENDED : event->flags,
			      self->time_ns);
		g_array_set_size(self->stack, self->stack->len - 1);
	}
}

static int compare_frames(const void *left, const void *right)
{
	const struct frame *a = left, *b = right;

	return (a->serial > b->serial) - (a->serial < b->serial);
}

/* A call that began before the event and was still open after it is one of its callers. */
static GArray *find_callers(struct lttng_thread *self, const struct named_event *event)
{
	GArray *callers = g_array_new(FALSE, FALSE, sizeof(struct frame));
	guint reach = MIN(self->waiting->len - self->next, self->credit);

	self->credit -= reach;
	for (const struct named_event *later = event + 1; later < event + reach; later++) {
		struct frame frame = { later->serial, later->depth, later->site };

		if (!is_new(later) && !is_inside_call(later) && later->serial < event->serial &&
		    later->depth < event->depth)
			g_array_append_val(callers, frame);
	}
	g_array_sort(callers, compare_frames);
	return callers;
}

/* Makes the stack that of the event's callers, as far as they are known. */
static void restore_callers(struct lttng_thread *self, const struct named_event *event)
{
	g_autoptr(GArray) callers = find_callers(self, event);
	guint kept = self->stack->len;

	/* Whatever is outside a call that is still open is open too. */
	while (kept && !place_of(callers, frame_at(self->stack, kept - 1)->serial))
		kept--;
	abandon_above(self, kept);
	advance(self, event);
	for (guint i = 0; i < callers->len; i++) {
		if (count_up_to(self->stack, frame_at(callers, i)->serial - 1) < self->stack->len)
			continue;
		bridge_hole(self, frame_at(callers, i)->depth, frame_at(callers, i)->serial - 1);
		open_call(self, frame_at(callers, i), CALL_RESUMED, NULL);
		self->faults->unseen_entries++;
	}
	bridge_hole(self, event->depth, closes(event) ? event->serial - 1 : event->caller);
}

static void play_waiting(struct lttng_thread *self)
{
	for (; self->next < self->waiting->len; self->next++) {
		struct named_event *event =
			&g_array_index(self->waiting, struct named_event, self->next);

		if (is_inside_call(event)) {
			play_inside_call(self, event);
			named_event_release(event);
			continue;
		}
		int kept = callers_confirmed(self, event);

		if (kept < 0 && self->next >= self->horizon)
			return;
		if (kept < 0)
			restore_callers(self, event);
		play(self, event, kept < 0 ? self->stack->len : (guint)kept);
		named_event_release(event);
	}
	g_array_set_size(self->waiting, 0);
	self->next = self->horizon = 0;
}

static void wait_for_callers(struct lttng_thread *self, struct named_event event,
			     bool ends_restatement)
{
	guint count = self->waiting->len;

	named_event_keep(&event);
	g_array_append_val(self->waiting, event);
	if (count >= MAX_WAITING ||
	    (event.depth == 0 && event.kind != NAMED_OPEN && !is_inside_call(&event)))
		self->horizon = count + 1;
	else if (ends_restatement)
		self->horizon = count;
	if (self->horizon > self->next)
		play_waiting(self);
}

/* Detects an event that two channels both delivered, and the redundant exit of a reentry. */
static bool is_repeat(const struct lttng_thread *self, const struct named_event *event)
{
	if (event->kind == NAMED_SAMPLE)
		return event->program_ns == self->sampled_program_ns;
	return !is_inside_call(event) &&
	       event->serial == (is_new(event) ? self->last_opened : self->last_closed);
}

static void take_played(struct lttng_thread *self, const struct named_event *event)
{
	struct call call = { .site = event->site,
			     .depth = event->depth,
			     .count = event->counted.count,
			     .self_ns = event->counted.self_ns,
			     .samples = event->counted.samples };

	self->has_play = true;
	self->faults->lacks_counts |= !tracker_take_played(self->tracker, &call);
}

static void take_count(struct lttng_thread *self, const struct named_event *event)
{
	struct arc_counter counter = { event->site, event->count.caller, .work = 1 };

	if (self->knows_counts && event->count.number <= self->counts)
		return;
	self->faults->lacks_counts |= self->knows_counts && event->count.number != self->counts + 1;
	self->knows_counts = true;
	self->counts = event->count.number;
	tracker_count(self->tracker, &counter, event->count.calls, event->count.cost_ps);
}

static void take_counts_sent(struct lttng_thread *self, const struct named_event *event)
{
	self->faults->lacks_counts |= self->knows_counts && event->counts_sent.total > self->counts;
	self->knows_counts = true;
	self->counts = MAX(self->counts, event->counts_sent.total);
	self->awaits_counts = !event->counts_sent.is_final;
}

void lttng_thread_take(struct lttng_thread *self, struct named_event event, uint64_t lossy_until_ns)
{
	bool ends_restatement = self->restating && event.kind != NAMED_OPEN;

	if (!self->tracker)
		self->tracker = tracker_new(self->run, self->thread, self->consumer, event.time_ns);
	self->faults->overflowed |= !self->tracker;
	if (!self->tracker)
		return;
	if (event.kind == NAMED_COUNTED)
		take_played(self, &event);
	else if (event.kind == NAMED_COUNT)
		take_count(self, &event);
	else if (event.kind == NAMED_COUNTS_SENT)
		take_counts_sent(self, &event);
	if (event.kind >= NAMED_COUNT || is_repeat(self, &event))
		return;
	if (event.kind == NAMED_SAMPLE)
		self->sampled_program_ns = event.program_ns;
	if (event.kind == NAMED_PIECE)
		event.flags |= CALL_COUNTED;
	self->has_pieces |= event.is_converted;
	self->has_own_calls |= event.kind == NAMED_ENTRY || closes(&event);
	if (event.kind == NAMED_RESUME && !self->has_own_calls &&
	    self->thread->tid == self->thread->process->pid)
		event.flags |= CALL_INHERITED;
	if (is_new(&event)) {
		bool skips = self->last_opened && event.serial != self->last_opened + 1;

		self->faults->has_gaps |= skips && self->unfiltered;
		event.after_loss = skips && lossy_until_ns && self->arrived_ns <= lossy_until_ns;
		self->faults->has_filter |= skips && !self->unfiltered && !event.after_loss;
		self->begins_inside |= !self->last_opened && event.depth;
		self->last_opened = event.serial;
		self->arrived_ns = event.time_ns;
	}
	if (closes(&event) || event.flags & CALL_REENTRY)
		self->last_closed = event.serial;
	self->restating = event.kind == NAMED_OPEN;
	if (is_inside_call(&event) && !self->waiting->len) {
		play_inside_call(self, &event);
		return;
	}
	int kept = self->waiting->len ? -1 : callers_confirmed(self, &event);

	if (kept >= 0)
		play(self, &event, kept);
	else
		wait_for_callers(self, event, ends_restatement);
}

void lttng_thread_finish(struct lttng_thread *self, uint64_t end_ns)
{
	self->horizon = self->waiting->len;
	play_waiting(self);
	self->faults->lacks_counts |= self->has_pieces && !self->has_play;
	self->faults->lacks_last_counts |= self->awaits_counts;
	self->faults->lacks_outer_calls |= self->begins_inside && !self->unfiltered;
	if (self->tracker)
		tracker_finish(self->tracker, self->stack->len ? end_ns : 0);
	g_array_unref(self->stack);
	g_array_unref(self->waiting);
	g_free(self);
}
