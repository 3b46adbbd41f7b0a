/* Chooses the calls to hold. track_events.c does the same for all else. */
#include "converters/writers/html/tracks.h"

#include "converters/model/plain_records.h"
#include "converters/writers/html/page_texts.h"
#include "converters/writers/html/track_events.h"
#include "converters/writers/labels.h"
#include "converters/writers/numbering.h"

enum {
	DETAIL_CALLS = 200, /* so many more may be held for each call in detail */
	MOST_GAP_POINTS = 60000,
	MOST_SAMPLES = 120000,
	MOST_PATHS = 100000,
	WAITS_PER_LOCK = 10,
};

#define NEW_ARRAY(type) g_array_new(FALSE, FALSE, sizeof(type))

static void aim_at(struct track *track, const struct wanted_call *next)
{
	track->next_wanted = next;
	track->next_wanted_ns = next < track->wanted_end ? next->begin_ns : UINT64_MAX;
}

static void find_wanted(struct track *track, const GArray *wanted)
{
	const struct wanted_call *first = (const struct wanted_call *)wanted->data;
	struct thread_key key = thread_key_of(track->thread);
	guint low = 0, high = wanted->len;

	while (low < high) {
		guint middle = (low + high) / 2;

		if (thread_key_compare(&first[middle].thread, &key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	while (high < wanted->len && !thread_key_compare(&first[high].thread, &key))
		high++;
	track->wanted_end = low < high ? first + high : NULL;
	aim_at(track, low < high ? first + low : NULL);
}

static void begin_thread(struct consumer *self, struct thread *thread)
{
	struct tracks *tracks = (struct tracks *)self;
	struct track *track = thread->data;

	if (!track) {
		thread->data = track = g_new(struct track, 1);
		*track = (struct track){ thread,
					 .items = NEW_ARRAY(struct track_item),
					 .waits = NEW_ARRAY(struct track_wait),
					 .gap_points = NEW_ARRAY(struct track_point),
					 .samples = NEW_ARRAY(struct track_point),
					 .least_ns = tracks->plan->least_ns };
		track_events_init(track);
		find_wanted(track, tracks->plan->wanted);
		g_ptr_array_add(tracks->all, track);
	}
	track->levels = g_new0(struct track_level, track->level_count = 1);
}

static void close_gap(struct track *track, struct track_level *level)
{
	if (level->gap.end_ns)
		g_array_append_val(track->items, level->gap);
	level->gap.end_ns = 0;
}

static void end_thread(struct consumer *self, struct thread *thread)
{
	struct track *track = thread->data;

	(void)self;
	close_gap(track, &track->levels[0]);
	g_clear_pointer(&track->levels, g_free);
}

static void take_wanted(const struct tracks *tracks, struct track *track, const struct call *call)
{
	const struct wanted_call *next = track->next_wanted;
	struct track_level *level = &track->levels[call->depth + 1];

	for (; next < track->wanted_end && next->begin_ns <= call->begin_ns; next++) {
		if (next->begin_ns == call->begin_ns && next->depth > call->depth)
			break;
		if (next->begin_ns < call->begin_ns || next->depth < call->depth ||
		    level->is_wanted || call->depth >= tracks->paths->max_depth)
			continue;
		track->has_wanted = level->is_wanted = true;
		track->held_depth = call->depth + 1;
		if (next->in_detail) {
			level->in_detail = true;
			level->outer_least_ns = track->least_ns;
			track->least_ns = MIN(track->least_ns, next->total_ns / DETAIL_DIVISOR);
			track->detail_left += DETAIL_CALLS;
		}
	}
	aim_at(track, next);
}

__attribute__((noinline)) static void enter_slowly(const struct tracks *tracks, struct track *track,
						   const struct call *call)
{
	if (call->depth + 1 == track->level_count) {
		track->levels = g_renew(struct track_level, track->levels, 2 * track->level_count);
		memset(track->levels + track->level_count, 0,
		       track->level_count * sizeof *track->levels);
		track->level_count *= 2;
	}
	take_wanted(tracks, track, call);
}

static inline void enter(struct consumer *self, struct thread *thread, struct call *call)
{
	struct track *track = thread->data;

	track->innermost = call;
	if (G_UNLIKELY(call->begin_ns >= track->next_wanted_ns ||
		       call->depth + 1 == track->level_count))
		enter_slowly((struct tracks *)self, track, call);
}

__attribute__((noinline)) static void add_gap_point(struct tracks *tracks, struct track *track,
						    const struct call *call)
{
	struct track_point point = { call->begin_ns + (call->end_ns - call->begin_ns) / 2,
				     path_tree_path_of(tracks->paths, call),
				     MIN(track->unpointed_ns / tracks->point_ns, UINT32_MAX) };

	track->unpointed_ns %= tracks->point_ns;
	g_array_append_val(track->gap_points, point);
}

/* The call joins its caller's gap, and swallows its own. */
static inline void leave_out(struct tracks *tracks, struct track *track, const struct call *call)
{
	struct track_level *level = &track->levels[call->depth];
	struct track_item *gap = &level[0].gap, *inner = &level[1].gap;

	if (!gap->end_ns) {
		gap->begin_ns = call->begin_ns;
		gap->depth = call->depth;
		gap->gap.calls = gap->gap.calls_ns = 0;
		level->corrected_begin_ns = call->corrected_begin_ns;
	}
	gap->end_ns = MAX(call->end_ns, 1);
	gap->total_ns = call->corrected_begin_ns + call->total_ns - level->corrected_begin_ns;
	gap->gap.calls += !(call->flags & CALL_RESUMED) + (inner->end_ns ? inner->gap.calls : 0);
	gap->gap.calls_ns += call->total_ns;
	inner->end_ns = 0;
	track->unpointed_ns += call->self_ns;
	if (G_UNLIKELY(track->unpointed_ns >= tracks->point_ns))
		add_gap_point(tracks, track, call);
}

static void hold(struct track *track, const struct call *call)
{
	struct track_level *level = &track->levels[call->depth + 1];
	struct track_item item = { call->begin_ns,
				   call->end_ns,
				   call->total_ns,
				   call->site,
				   .depth = call->depth,
				   .flags = call->flags,
				   .is_wanted = level->is_wanted };
	char caption[CAPTION_TEXT_BYTES];

	if (call_caption(call, caption))
		item.caption = label_cut(caption, PAGE_TEXT_CHARACTERS);
	if (call->flags & CALL_MEASURED)
		item.amounts = g_memdup2(call->amounts, sizeof *call->amounts);
	close_gap(track, level);
	close_gap(track, level - 1);
	g_array_append_val(track->items, item);
	track->held_depth = call->depth;
	if (level->in_detail)
		track->least_ns = level->outer_least_ns;
	level->is_wanted = level->in_detail = false;
}

static bool should_hold(struct tracks *tracks, struct track *track, const struct call *call)
{
	if (call->depth < track->held_depth)
		return true;
	if (call->total_ns < track->least_ns || call_is_brief_piece(call))
		return false;
	if (call->depth >= tracks->paths->max_depth) {
		tracks->has_deeper_calls = true;
		return false;
	}
	if (call->total_ns >= tracks->plan->least_ns)
		return true;
	return track->detail_left && track->detail_left--;
}

static void note_waits(struct track *track, const struct thread *thread, const struct call *call,
		       uint32_t step_count)
{
	for (const struct lock_step *step = track->locks.steps; step_count--; step++) {
		if (step->event.fields.action != LOCK_WAITS)
			continue;

		struct lock_span span = lock_span_of(thread, call, step);
		struct track_wait wait = { track->items->len - 1, span.owner,
					   lock_span_label(&span) };

		g_array_append_val(track->waits, wait);
	}
}

__attribute__((noinline)) static void leave_slowly(struct tracks *tracks, struct thread *thread,
						   const struct call *call)
{
	struct track *track = thread->data;
	uint32_t step_count = lock_calls_end(&track->locks, call);

	lock_profile_add(tracks->locks, thread, call, track->locks.steps, step_count);
	if (should_hold(tracks, track, call)) {
		hold(track, call);
		note_waits(track, thread, call, step_count);
	} else if (!call_is_brief_piece(call) || track->levels[call->depth + 1].gap.end_ns) {
		leave_out(tracks, track, call);
	}
}

static inline void leave(struct consumer *self, struct thread *thread, struct call *call)
{
	struct track *track = thread->data;

	if (G_UNLIKELY(call->total_ns >= track->least_ns || call->depth < track->held_depth ||
		       call->flags || track->locks.depth))
		leave_slowly((struct tracks *)self, thread, call);
	else
		leave_out((struct tracks *)self, track, call);
}

static void take_plain(struct consumer *self, struct plain_records *records)
{
	plain_records_take(records, self, enter, leave);
}

static void take_sample(struct consumer *self, struct thread *thread,
			const struct thread_sample *sample)
{
	struct tracks *tracks = (struct tracks *)self;
	struct track *track = thread->data;

	if (!sample->depth || tracks->samples_seen++ % tracks->sample_stride)
		return;

	const struct call *call = track->innermost - track->innermost->depth + sample->depth - 1;
	struct track_point point = { sample->time_ns, path_tree_path_of(tracks->paths, call), 0 };

	/* A path that is cut short, or flattened, does not have the counted calls. */
	if (tracks->paths->paths[point.path].function == call->function &&
	    call->depth < tracks->paths->max_depth)
		point.weight = sample->opened;
	g_array_append_val(track->samples, point);
}

static void free_track(void *data)
{
	struct track *track = data;

	for (guint i = 0; i < track->items->len; i++) {
		struct track_item *item = &g_array_index(track->items, struct track_item, i);

		if (item->site) {
			g_free(item->caption);
			g_free(item->amounts);
		}
	}
	g_array_unref(track->items);
	g_array_unref(track->waits);
	g_array_unref(track->gap_points);
	g_array_unref(track->samples);
	track_events_clear(track);
	g_free(track->levels);
	g_free(track);
}

struct tracks *tracks_new(const struct timeline_plan *plan, uint32_t max_depth)
{
	struct tracks *tracks = g_new(struct tracks, 1);

	*tracks = (struct tracks){
		.consumer = { .begin_thread = begin_thread,
			      .enter = enter,
			      .leave = leave,
			      .sample = take_sample,
			      .end_thread = end_thread,
			      .take_plain = take_plain,
			      .takes_kept = true,
			      .ignores_event_depths = true },
		.plan = plan,
		.all = g_ptr_array_new_with_free_func(free_track),
		.paths = path_tree_new(&PATH_COLUMN(MEASURE_TIME), 1, max_depth),
		.locks = lock_profile_new(WAITS_PER_LOCK),
		.early_flows = text_numbers_new(),
		.point_ns = plan->short_calls_ns / MOST_GAP_POINTS + 1,
		.sample_stride = plan->samples / MOST_SAMPLES + 1,
	};
	tracks->paths->limit = MOST_PATHS;
	track_events_attach(tracks);
	return tracks;
}

void tracks_finish(struct tracks *tracks, const struct run *run)
{
	for (guint i = 0; i < tracks->all->len; i++)
		track_events_finish(tracks->all->pdata[i]);
	heap_counter_finish(&tracks->heap);
	lock_profile_finish(tracks->locks);
	if (!run->shows_idle)
		lock_profile_gather_idle(tracks->locks);
}

void tracks_free(struct tracks *tracks)
{
	g_ptr_array_unref(tracks->all);
	path_tree_free(tracks->paths);
	lock_profile_free(tracks->locks);
	g_hash_table_unref(tracks->early_flows);
	free(tracks->heap.changes);
	g_free(tracks);
}
