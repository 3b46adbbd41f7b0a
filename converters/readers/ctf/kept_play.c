#include "converters/readers/ctf/kept_play.h"

#include <glib.h>

#include "converters/streams/tracker.h"

/* The flags that a consumer gets with the entry. */
#define ENTRY_FLAGS (CALL_RESUMED | CALL_REENTRY | CALL_INHERITED | CALL_COUNTED)

struct cursor {
	struct call_log log;
	uint32_t at;
};

struct kept_play {
	const struct kept_process *process;
	struct run *run;
	struct thread *thread;
	struct consumer *consumer;
	GArray *cursors; /* the excerpts that have calls left */
	GArray *calls;   /* the open ones; until its end, self_ns has the sum of a call's callees */
	GArray *logged;  /* what the excerpts say of each; it owns the captions and amounts */
	uint64_t next_serial;
	uint64_t now_ns;
	uint64_t corrected_ns;
};

static uint64_t trace_ns(const struct kept_play *play, uint64_t logged_ns)
{
	uint64_t origin_ns = play->process->origin_ns;

	return play->thread->process->begin_ns + (MAX(logged_ns, origin_ns) - origin_ns);
}

/*
 * Neither clock goes back, nor does the corrected one gain. The lag of a thread may start anew
 * between two root calls, so only its rise within a call is used.
 */
static void move_to(struct kept_play *play, uint64_t logged_ns, uint64_t cost_ns)
{
	uint64_t now_ns = MAX(trace_ns(play, logged_ns), play->now_ns);
	uint64_t wanted_ns = now_ns - (play->run->raw ? 0 : MIN(cost_ns, now_ns));

	play->corrected_ns =
		CLAMP(wanted_ns, play->corrected_ns, play->corrected_ns + (now_ns - play->now_ns));
	play->now_ns = now_ns;
}

/* By how much the corrected clock was behind at the entry. */
static uint64_t lag_of(const struct call *call)
{
	return call->begin_ns - call->corrected_begin_ns;
}

/* The log has the amounts with the callees', and the kept callees have been charged theirs. */
static void charge_rest(const struct kept_play *play, struct call *call, const int64_t *amounts)
{
	for (int i = FIRST_CHARGED_MEASURE; amounts && i < AMOUNT_COUNT; i++) {
		int64_t rest = (int64_t)((uint64_t)amounts[i] - call_total(call, i));

		if (rest && !call_charge(call, i, rest))
			g_error("out of memory");
		if (rest && play->consumer->charge)
			play->consumer->charge(play->consumer, play->thread, i, rest,
					       call->begin_ns);
	}
}

/* An excerpt that was cut while the call was open lacks the result, which a later one has. */
static void recaption(const struct kept_play *play, struct call *call, struct call_caption *later)
{
	free(call->caption);
	call->caption = later;
	call->flags |= CALL_CAPTIONED;
	if (play->consumer->recaption)
		play->consumer->recaption(
			play->consumer, play->thread, call,
			&(struct extension){ EXTENSION_CAPTION, MIN(later->size, UINT16_MAX),
					     call->depth + 1, play->now_ns, later->bytes });
}

static void leave(struct kept_play *play)
{
	guint depth = play->calls->len - 1;
	struct call *call = &g_array_index(play->calls, struct call, depth);
	struct logged_call *logged = &g_array_index(play->logged, struct logged_call, depth);

	move_to(play, logged->begin_ns + logged->elapsed_ns,
		lag_of(call) + logged->elapsed_ns - MIN(logged->total_ns, logged->elapsed_ns));
	if (logged->caption != call->caption)
		recaption(play, call, logged->caption);
	call->end_ns = play->now_ns;
	call->total_ns = play->corrected_ns - call->corrected_begin_ns;
	call->self_ns = call->total_ns - call->self_ns;
	call->flags |= logged->flags & LOGGED_OPEN
			       ? CALL_SUSPENDED | CALL_PARTIAL
			       : (logged->flags & ~LOGGED_FLAGS) | play->process->flags;
	charge_rest(play, call, logged->amounts);
	if (depth)
		call_parent(call)->self_ns += call->total_ns;
	if (play->consumer->leave)
		play->consumer->leave(play->consumer, play->thread, call);
	if (!call_pass_amounts_up(call, true))
		g_error("out of memory");
	free(logged->caption);
	free(logged->amounts);
	g_array_set_size(play->calls, depth);
	g_array_set_size(play->logged, depth);
}

static uint64_t lag_at_entry(const struct kept_play *play, const struct logged_call *logged)
{
	if (!logged->depth)
		return play->now_ns - play->corrected_ns;

	const struct logged_call *root = &g_array_index(play->logged, struct logged_call, 0);

	return lag_of(&g_array_index(play->calls, struct call, 0)) + logged->lag_ns -
	       MIN(root->lag_ns, logged->lag_ns);
}

static void enter(struct kept_play *play, struct logged_call *logged)
{
	const struct site *site = decoder_site(play->process->decoder, logged->site);

	move_to(play, logged->begin_ns, lag_at_entry(play, logged));

	struct call call = { site,
			     logged->depth,
			     CALL_KEPT | (logged->flags & ENTRY_FLAGS) |
				     (logged->caption ? CALL_CAPTIONED : 0),
			     site->function,
			     play->now_ns,
			     play->corrected_ns,
			     .caption = logged->caption };

	g_array_append_val(play->calls, call);
	g_array_append_val(play->logged, *logged);
	logged->caption = NULL;
	logged->amounts = NULL;
	if (play->consumer->enter)
		play->consumer->enter(play->consumer, play->thread,
				      &g_array_index(play->calls, struct call, call.depth));
}

/* Another excerpt has an open call too, and may know more of it. */
static void learn(struct logged_call *known, struct logged_call *copy)
{
	if (!(known->flags & LOGGED_OPEN)) {
		if (!(copy->flags & LOGGED_OPEN))
			known->flags =
				(known->flags | (copy->flags & (CALL_SLOW | CALL_ORDINARY))) &
				(copy->flags | ~CALL_THINNED);
	} else if (!(copy->flags & LOGGED_OPEN) || copy->elapsed_ns > known->elapsed_ns) {
		known->flags = copy->flags;
		known->elapsed_ns = copy->elapsed_ns;
		known->total_ns = copy->total_ns;
		free(known->amounts);
		known->amounts = g_steal_pointer(&copy->amounts);
		/* The call keeps the earlier caption until recaption(). */
		if (!(copy->flags & LOGGED_OPEN) && copy->caption &&
		    copy->caption->form == CAPTION_OF_EXTENSION)
			known->caption = g_steal_pointer(&copy->caption);
	}
}

static void pass_extension(const struct kept_play *play, const struct logged_call *logged,
			   uint64_t time_ns)
{
	if (play->consumer->extension && logged->caption && logged->caption->size <= UINT16_MAX)
		play->consumer->extension(play->consumer, play->thread,
					  &(struct extension){ logged->site, logged->caption->size,
							       logged->depth, time_ns,
							       logged->caption->bytes });
}

static void take_between_calls(const struct kept_play *play, const struct logged_call *logged)
{
	struct consumer *consumer = play->consumer;
	uint64_t time_ns = trace_ns(play, logged->begin_ns);

	if (logged->flags & LOGGED_PAUSE)
		tracker_pass_pause(consumer, play->thread, time_ns, logged->total_ns,
				   logged->depth);
	else if (logged->flags & LOGGED_EXTENSION)
		pass_extension(play, logged, time_ns);
	else if (consumer->sample && logged->site <= logged->depth)
		consumer->sample(consumer, play->thread,
				 &(struct thread_sample){ time_ns, logged->total_ns, logged->site,
							  .depth = logged->depth });
}

static void take(struct kept_play *play, struct logged_call *logged)
{
	struct logged_call *open = (struct logged_call *)play->logged->data;

	if (logged->serial < play->next_serial) {
		if (logged->depth < play->logged->len &&
		    open[logged->depth].serial == logged->serial)
			learn(&open[logged->depth], logged);
		return;
	}
	play->next_serial = logged->serial + 1;
	while (play->calls->len > logged->depth)
		leave(play);
	/* Only excerpts that contradict each other can lose a caller. */
	if (play->calls->len < logged->depth)
		return;
	if (logged->flags & LOGGED_EVENT)
		take_between_calls(play, logged);
	else
		enter(play, logged);
}

static struct logged_call *next_of(const struct kept_play *play, guint index)
{
	const struct cursor *cursor = &g_array_index(play->cursors, struct cursor, index);

	return &cursor->log.calls[cursor->at];
}

/*
 * Plays what began before this time, in the order of entry. If no call of a later excerpt ends
 * before then, those of its calls that began earlier are callers that are still open.
 */
static void play_until(struct kept_play *play, uint64_t until_ns)
{
	while (play->cursors->len && !play->consumer->stop) {
		guint first = 0;

		for (guint i = 1; i < play->cursors->len; i++)
			if (next_of(play, i)->serial < next_of(play, first)->serial)
				first = i;
		if (next_of(play, first)->begin_ns >= until_ns)
			return;
		take(play, next_of(play, first));

		struct cursor *cursor = &g_array_index(play->cursors, struct cursor, first);

		if (++cursor->at == cursor->log.count)
			g_array_remove_index_fast(play->cursors, first);
	}
}

static void clear_cursor(void *cursor)
{
	call_log_clear(&((struct cursor *)cursor)->log);
}

struct kept_play *kept_play_new(const struct kept_process *process, struct run *run,
				struct thread *thread, struct consumer *consumer)
{
	struct kept_play *play = g_new(struct kept_play, 1);

	*play = (struct kept_play){ process,
				    run,
				    thread,
				    consumer,
				    .cursors = g_array_new(FALSE, FALSE, sizeof(struct cursor)),
				    .calls = g_array_new(FALSE, FALSE, sizeof(struct call)),
				    .logged =
					    g_array_new(FALSE, FALSE, sizeof(struct logged_call)) };
	g_array_set_clear_func(play->cursors, clear_cursor);
	if (consumer->begin_thread)
		consumer->begin_thread(consumer, thread);
	return play;
}

bool kept_play_add(struct kept_play *play, struct call_log log, uint64_t from_ns)
{
	struct cursor cursor = { .log = log };
	bool is_valid = log.count;

	for (uint32_t i = 0; i < log.count; i++)
		is_valid &= log.calls[i].flags & LOGGED_EVENT ||
			    decoder_site(play->process->decoder, log.calls[i].site);
	if (!is_valid) {
		call_log_clear(&log);
		return false;
	}
	play_until(play, from_ns);
	g_array_append_val(play->cursors, cursor);
	return true;
}

void kept_play_finish(struct kept_play *play)
{
	play_until(play, UINT64_MAX);
	while (play->calls->len)
		leave(play);
	play->thread->end_ns = MAX(play->thread->end_ns, play->now_ns);
	if (play->consumer->end_thread)
		play->consumer->end_thread(play->consumer, play->thread);
	g_array_unref(play->cursors);
	g_array_unref(play->calls);
	g_array_unref(play->logged);
	g_free(play);
}
