#include "runtime/api/playback.h"

#include <errno.h>
#include <stdio.h>

#include "common/base/array.h"
#include "converters/model/tracker.h"
#include "runtime/api/description.h"
#include "runtime/api/log_index.h"
#include "runtime/sys/kernel.h"

struct played_call {
	const struct function *function; /* NULL if it is unknown */
	uint32_t number;                 /* its own, or that of the call which stands for it */
	bool is_listed;
};

struct player {
	struct playback *out;
	const struct session *session;
	struct log_index index;
	struct process_state *process;
	/* Of the thread that is being played. */
	struct tracker *tracker;
	struct played_call *open;
	uint32_t depth;
	uint32_t room;
	uint32_t payer; /* the call that this probe has entered or left; else 0 */
	uint64_t paused_ns;
	uint64_t now_ns;
};

static struct played_call innermost(const struct player *player)
{
	return player->depth ? player->open[player->depth - 1] : (struct played_call){ 0 };
}

static bool push(struct player *player, struct played_call call)
{
	if (player->depth == player->room) {
		if (!array_make_room(&player->open, player->room, sizeof call))
			return false;
		player->room++;
	}
	player->open[player->depth++] = call;
	return true;
}

static bool number_call(struct playback *out)
{
	if (!array_make_room(&out->probe_ns, out->call_count, sizeof *out->probe_ns))
		return false;
	out->probe_ns[out->call_count++] = 0;
	return true;
}

/* The time for the tracker's next entry or exit, with the probes since its last taken out. */
static uint64_t catch_up(struct player *player)
{
	tracker_pause(player->tracker, player->paused_ns, player->now_ns);
	player->paused_ns = 0;
	return player->now_ns;
}

static void close_to(struct player *player, uint32_t depth, uint32_t flags)
{
	for (; player->depth > depth; player->depth--) {
		if (!innermost(player).is_listed)
			continue;
		tracker_leave(player->tracker, flags, catch_up(player));
		player->payer = player->payer ? player->payer : innermost(player).number;
	}
}

static const struct site *site_of(const struct player *player, const struct event_entry *entry)
{
	return ((struct event_site *)event_at(&player->session->log, entry->head.number))->resolved;
}

static bool is_listed(const struct player *player, const struct event_entry *entry)
{
	const struct site *site = site_of(player, entry);
	const struct function *caller = innermost(player).function;

	if (site->flags & SITE_CONTINUES_CALLER && (!caller || caller == site->function))
		return false;
	return event_type(&entry->head.event) != EVENT_RESUME ||
	       log_index_saw_begin(&player->index, &player->session->log, entry);
}

static int enter(struct player *player, const struct event_entry *event)
{
	enum event_type type = event_type(&event->head.event);
	uint32_t depth = event->head.event.detail;

	close_to(player, depth, CALL_INFERRED);
	while (player->depth < depth)
		if (!push(player, (struct played_call){ .number = innermost(player).number }))
			return -ENOMEM;

	struct tracker_entry entry = { .site = site_of(player, event),
				       .flags = type == EVENT_RESUME    ? CALL_RESUMED
						: type == EVENT_REENTRY ? CALL_REENTRY
									: 0,
				       .caption = event->has_caption ? event->caption : NULL,
				       .caption_size = event->caption_bytes };
	struct played_call call = { entry.site->function, innermost(player).number,
				    is_listed(player, event) };

	if (call.is_listed) {
		int failure = tracker_enter(player->tracker, &entry, catch_up(player));

		player->payer = call.number = player->out->call_count;
		if (failure || !number_call(player->out))
			return failure ? failure : -ENOMEM;
	}
	return type == EVENT_REENTRY || push(player, call) ? 0 : -ENOMEM;
}

static void pay(struct player *player, uint64_t ticks)
{
	uint64_t cost_ns = duration_ns(ticks + player->session->hidden_ticks);

	player->paused_ns += cost_ns;
	player->out->probe_ns[player->payer ? player->payer : innermost(player).number] += cost_ns;
	player->payer = 0;
}

/* Moves `at` to the inspection's last event. */
static bool inspect(struct player *player, const struct indexed_thread *thread, uint32_t *at)
{
	const struct event_log *log = &player->session->log;
	struct inspections *all = &player->out->inspections;

	if (!inspections_add(all, (struct event_texts *)event_at(log, thread->places[*at]),
			     innermost(player).number))
		return false;
	while (*at + 1 < thread->count &&
	       event_type(event_at(log, thread->places[*at + 1])) == EVENT_VALUE)
		if (!inspections_add_value(
			    all, (struct event_value *)event_at(log, thread->places[++*at])))
			return false;
	return inspections_tell_last(all, player->tracker, player->now_ns);
}

static int play_event(struct player *player, const struct indexed_thread *thread, uint32_t *at)
{
	struct event *event = event_at(&player->session->log, thread->places[*at]);
	const struct trace_block *block = &((struct event_block *)event)->block;

	if (event->ticks)
		player->now_ns = session_time_ns(player->session, event->ticks);
	switch (event_type(event)) {
	case EVENT_ENTRY:
	case EVENT_REENTRY:
	case EVENT_RESUME:
		return enter(player, (struct event_entry *)event);
	case EVENT_EXIT:
		close_to(player, event->detail + 1, CALL_INFERRED);
		close_to(player, event->detail, 0);
		return 0;
	case EVENT_INFERRED:
		close_to(player, event->detail, CALL_INFERRED);
		return 0;
	case EVENT_SUSPEND:
		close_to(player, event->detail, CALL_SUSPENDED);
		return 0;
	case EVENT_PROBE:
		pay(player, event->detail);
		return 0;
	case EVENT_ALLOCATE:
		tracker_allocate(player->tracker, block, player->now_ns);
		return 0;
	case EVENT_FREE:
		tracker_release(player->tracker, block, player->now_ns);
		return 0;
	case EVENT_INSPECT:
		return inspect(player, thread, at) ? 0 : -ENOMEM;
	default:
		return 0;
	}
}

/* The log has not seen the name of a thread that is still in its first function. */
static bool ask_name(struct player *player, struct thread *thread)
{
	char path[48], name[24];

	snprintf(path, sizeof path, "/proc/self/task/%u/comm", thread->tid);

	long length = kernel_read_text(path, name, sizeof name);

	if (length <= 0)
		return true;
	name[length - 1] = 0;

	const char *kept = run_string(player->out->run, name);

	thread->name = kept ? kept : thread->name;
	return kept;
}

static int play_thread(struct player *player, const struct indexed_thread *indexed,
		       struct consumer *consumer)
{
	const struct session *session = player->session;
	struct run *run = player->out->run;
	struct thread *thread = run_thread(run, &(struct thread){ .tid = indexed->tid,
								  .process = player->process,
								  .name = indexed->name });
	int failure = 0;

	if (!thread || !ask_name(player, thread) ||
	    !(player->tracker = tracker_new(run, thread, consumer, 0)))
		return -ENOMEM;
	player->payer = player->paused_ns = player->now_ns = 0;
	for (uint32_t at = 0; at < indexed->count && !failure && !consumer->stop; at++)
		failure = play_event(player, indexed, &at);
	if (player->depth)
		player->now_ns =
			session_time_ns(session, session->log.was_full ? player->index.last_ticks
								       : session->end_ticks);
	close_to(player, 0, CALL_UNFINISHED);
	tracker_finish(player->tracker, player->now_ns);
	return failure;
}

/* One thread may use a site that another has written. */
static bool resolve_sites(struct player *player, const struct indexed_thread *thread)
{
	for (uint32_t i = 0; i < thread->count; i++) {
		struct event *event = event_at(&player->session->log, thread->places[i]);
		struct event_site *site = (struct event_site *)event;

		if (event_type(event) == EVENT_SITE &&
		    !(site->resolved = describe_site(player->out->run, player->session, site)))
			return false;
	}
	return true;
}

static int play(struct player *player, struct consumer *consumer)
{
	struct playback *out = player->out;
	const struct log_index *index = &player->index;
	int failure = 0;

	if (!(out->run = run_new()) || !number_call(out) ||
	    !(player->process = describe_process(out->run, player->session)) ||
	    !log_index_make(&player->index, &player->session->log))
		return -ENOMEM;
	for (uint32_t i = 0; i < index->thread_count; i++)
		if (!resolve_sites(player, index->threads[i]))
			return -ENOMEM;
	for (uint32_t i = 0; i < index->thread_count && !failure; i++)
		failure = play_thread(player, index->threads[i], consumer);
	describe_outcome(out->run, player->session);
	return failure;
}

int playback_run(struct playback *playback, const struct session *session,
		 struct consumer *consumer)
{
	struct player player = { .out = playback, .session = session };

	*playback = (struct playback){ 0 };

	int failure = play(&player, consumer);

	log_index_free(&player.index);
	free(player.open);
	return failure;
}

void playback_free(struct playback *playback)
{
	run_free(playback->run);
	free(playback->probe_ns);
	inspections_free(&playback->inspections);
}
