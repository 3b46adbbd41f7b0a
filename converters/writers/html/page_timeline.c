/* The TimelineData of assets/page/data.js. */
#include "converters/threads/thread_label.h"
#include "converters/writers/html/column.h"
#include "converters/writers/html/page_parts.h"
#include "converters/writers/html/page_texts.h"
#include "converters/writers/numbering.h"

enum {
	MOST_CAPTION_BYTES = 3000000,
	MOST_THREADS = 3000
};

/* Bits of the column "flags". */
enum {
	ITEM_HAS_AMOUNTS = 1,
	ITEM_CAPTION_LEFT_OUT = 2,
	ITEM_CALL_FLAGS_SHIFT = 2
};

/* The order of CALL_FLAGS in assets/page/data.js. The frequent come first, to save bytes. */
static const uint32_t shown_flags[] = { CALL_COUNTED,   CALL_RESUMED,    CALL_INFERRED,
					CALL_SUSPENDED, CALL_UNFINISHED, CALL_REENTRY,
					CALL_INHERITED, CALL_PARTIAL,    CALL_THINNED,
					CALL_ORDINARY };

struct timeline_writing {
	struct json *json;
	const struct tracks *tracks;
	struct run *run;
	uint32_t deeper_calls; /* the id of that frame */
	GHashTable *texts;
	GHashTable *site_numbers;
};

static uint32_t function_id(const struct timeline_writing *writing, const struct function *function)
{
	if (function->index == UINT32_MAX)
		return writing->deeper_calls;

	const struct function *same = run_function(writing->run, function);

	if (!same)
		g_error("out of memory");
	/* A function that the first reading did not see must not pass for "[deeper calls]". */
	return same->merged->index + (same->merged->index >= writing->deeper_calls);
}

static uint64_t rank_of(const struct track_item *item)
{
	return item->total_ns | (uint64_t)item->is_wanted << 63;
}

static void admit_captions(GHashTable *texts, const GPtrArray *tracks)
{
	g_autoptr(GArray) offers = g_array_new(FALSE, FALSE, sizeof(struct caption_offer));

	for (guint i = 0; i < tracks->len; i++) {
		const GArray *items = ((struct track *)tracks->pdata[i])->items;

		for (guint at = 0; at < items->len; at++) {
			const struct track_item *item =
				&g_array_index(items, struct track_item, at);

			if (item->site && item->caption)
				g_array_append_vals(
					offers,
					&(struct caption_offer){ rank_of(item), item->caption }, 1);
		}
	}
	page_texts_admit(texts, offers, MOST_CAPTION_BYTES);
}

static int compare_tracks(const void *left, const void *right)
{
	const struct track *a = *(struct track *const *)left, *b = *(struct track *const *)right;
	uint64_t a_ns = a->thread->activity.lasted_ns, b_ns = b->thread->activity.lasted_ns;

	return b->has_wanted - a->has_wanted ?: (a_ns < b_ns) - (a_ns > b_ns);
}

/* Those with the slowest calls come first, and then those that lasted longest. */
static GPtrArray *choose_tracks(const struct tracks *tracks)
{
	GPtrArray *chosen = g_ptr_array_new();

	g_ptr_array_extend(chosen, tracks->all, NULL, NULL);
	g_ptr_array_sort(chosen, compare_tracks);
	g_ptr_array_set_size(chosen, MIN(chosen->len, MOST_THREADS));
	return chosen;
}

struct item_columns {
	struct column kinds, ends, durations, costs, sites, flags, amounts, captioned, captions,
		gap_calls, gap_rests;
};

static void add_call(const struct timeline_writing *writing, struct item_columns *columns,
		     const struct track_item *item, guint index)
{
	bool has_caption = item->caption && g_hash_table_contains(writing->texts, item->caption);
	uint32_t site;
	uint32_t flags = item->caption && !has_caption ? ITEM_CAPTION_LEFT_OUT : 0;

	for (size_t i = 0; i < G_N_ELEMENTS(shown_flags); i++)
		flags |= !!(item->flags & shown_flags[i]) << (ITEM_CALL_FLAGS_SHIFT + i);
	column_add(&columns->flags, flags | (item->amounts ? ITEM_HAS_AMOUNTS : 0));
	number_address(writing->site_numbers, item->site, &site);
	column_add(&columns->sites, site);
	if (has_caption) {
		column_add_step(&columns->captioned, index);
		column_add(&columns->captions, page_text_number(writing->texts, item->caption));
	}
	if (!item->amounts)
		return;
	column_add(&columns->amounts, item->amounts->own[AMOUNT_WAITED] > 0);
	FOR_EACH_CHARGED_MEASURE (measure, writing->run->measures) {
		column_add(&columns->amounts, item->amounts->own[measure]);
		column_add(&columns->amounts, item->amounts->of_callees[measure]);
	}
}

static void write_items(const struct timeline_writing *writing, const GArray *items)
{
	struct json *json = writing->json;
	struct item_columns columns = { 0 };

	for (guint i = 0; i < items->len; i++) {
		const struct track_item *item = &g_array_index(items, struct track_item, i);

		column_add(&columns.kinds,
			   item->site ? (int64_t)item->depth : -1 - (int64_t)item->depth);
		column_add_step(&columns.ends, item->end_ns);
		column_add(&columns.durations, item->end_ns - item->begin_ns);
		column_add(&columns.costs, item->end_ns - item->begin_ns - item->total_ns);
		if (item->site) {
			add_call(writing, &columns, item, i);
		} else {
			column_add(&columns.gap_calls, item->gap.calls);
			column_add(&columns.gap_rests, item->total_ns - item->gap.calls_ns);
		}
	}
	json_begin_object(json, "items");
	column_write(json, "kinds", &columns.kinds);
	column_write(json, "ends", &columns.ends);
	column_write(json, "durations", &columns.durations);
	column_write(json, "costs", &columns.costs);
	column_write(json, "sites", &columns.sites);
	column_write(json, "flags", &columns.flags);
	column_write(json, "amounts", &columns.amounts);
	column_write(json, "captioned", &columns.captioned);
	column_write(json, "captions", &columns.captions);
	column_write(json, "gapCalls", &columns.gap_calls);
	column_write(json, "gapRests", &columns.gap_rests);
	json_end_object(json);
}

static void write_waits(const struct timeline_writing *writing, const GArray *waits)
{
	struct column column = { 0 };

	for (guint i = 0; i < waits->len; i++) {
		const struct track_wait *wait = &g_array_index(waits, struct track_wait, i);

		column_add_step(&column, wait->item);
		column_add(&column, page_text_number(writing->texts, wait->lock));
		column_add(&column, wait->owner);
	}
	column_write(writing->json, "waits", &column);
}

static void write_points(struct json *json, const char *key, const GArray *points)
{
	struct column column = { 0 };

	for (guint i = 0; i < points->len; i++) {
		const struct track_point *point = &g_array_index(points, struct track_point, i);

		column_add_step(&column, point->time_ns);
		column_add(&column, point->path);
		column_add(&column, point->weight);
	}
	column_write(json, key, &column);
}

static void write_states(struct json *json, const GArray *all)
{
	struct column column = { 0 };

	for (guint i = 0; i < all->len; i++) {
		const struct track_states *states = &g_array_index(all, struct track_states, i);

		column_add_step(&column, states->begin_ns);
		column_add(&column, states->end_ns - states->begin_ns);
		for (int state = 0; state < STATE_UNKNOWN; state++)
			column_add(&column, states->spent_ns[state]);
	}
	column_write(json, "states", &column);
}

static void write_events(const struct timeline_writing *writing, const char *key,
			 const GArray *events)
{
	struct column column = { 0 };

	for (guint i = 0; i < events->len; i++) {
		const struct track_event *event = &g_array_index(events, struct track_event, i);

		column_add_step(&column, event->time_ns);
		column_add(&column, event->text ? page_text_number(writing->texts, event->text)
						: event->pause_ns);
	}
	column_write(writing->json, key, &column);
}

static void write_counter(struct json *json, const struct track_counter *counter)
{
	const struct counter_value *values = (const struct counter_value *)counter->values->data;
	struct column times = { 0 };
	char number[G_ASCII_DTOSTR_BUF_SIZE];

	json_begin_object(json, NULL);
	json_text(json, "name", counter->name);
	json_begin_array(json, "values");
	for (guint i = 0; i < counter->values->len; i++) {
		column_add_step(&times, values[i].time_ns);
		g_ascii_dtostr(number, sizeof number, values[i].value);
		json_verbatim(json, number, strlen(number));
	}
	json_end_array(json);
	column_write(json, "times", &times);
	json_end_object(json);
}

static void write_track(const struct timeline_writing *writing, const struct track *track)
{
	struct json *json = writing->json;
	const struct thread *thread = track->thread;

	json_line(json);
	json_begin_object(json, NULL);
	page_write_thread_key(json, thread);
	json_text(json, "name", thread_label(thread));
	json_unsigned(json, "tid", thread->tid);
	json_unsigned(json, "process", thread->process->index);
	json_unsigned(json, "begin", MIN(thread->begin_ns, thread->end_ns));
	json_unsigned(json, "end", thread->end_ns);
	json_bool(json, "idle", thread->idle_threads && writing->run->gathers_idle);
	write_items(writing, track->items);
	write_waits(writing, track->waits);
	write_points(json, "gapPoints", track->gap_points);
	write_points(json, "samples", track->samples);
	write_states(json, track->states);
	write_events(writing, "marks", track->marks);
	write_events(writing, "pauses", track->pauses);
	write_events(writing, "flowSteps", track->flow_steps);
	json_begin_array(json, "counters");
	for (guint i = 0; i < track->counters->len; i++)
		write_counter(json, track->counters->pdata[i]);
	json_end_array(json);
	json_end_object(json);
}

static void write_processes(struct json *json, const struct run *run,
			    const struct heap_counter *heap)
{
	const struct heap_change *size = heap->changes;
	size_t left = heap->count;

	json_begin_array(json, "processes");
	for (uint32_t i = 0; i < run->process_count; i++) {
		const struct process *process = run->processes[i];
		struct column sizes = { 0 };

		for (; left && size->thread->process == process; size++, left--) {
			column_add_step(&sizes, size->time_ns);
			column_add(&sizes, size->bytes);
		}
		json_begin_object(json, NULL);
		json_text(json, "program", process->program);
		json_unsigned(json, "pid", process->pid);
		json_unsigned(json, "trace", process->trace->index);
		column_write(json, "heap", &sizes);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_stretches(struct json *json, const struct run *run)
{
	json_begin_array(json, "stretches");
	for (uint32_t i = 0; run->trace_count == 1 && i < run->traces[0]->stretch_count; i++) {
		json_begin_array(json, NULL);
		json_unsigned(json, NULL, run->traces[0]->stretches[i].begin_ns);
		json_unsigned(json, NULL, MIN(run->traces[0]->stretches[i].end_ns, run->wall_ns));
		json_end_array(json);
	}
	json_end_array(json);
}

static void write_tables(const struct timeline_writing *writing)
{
	const struct path_tree *tree = writing->tracks->paths;
	struct column paths = { 0 }, sites = { 0 };
	g_autoptr(GPtrArray) numbered = numbered_things(writing->site_numbers);
	g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);

	for (uint32_t i = 1; i < tree->count; i++) {
		const struct function *function = tree->paths[i].function;

		if (!g_hash_table_contains(ids, function))
			g_hash_table_insert(ids, (void *)function,
					    GUINT_TO_POINTER(function_id(writing, function)));
		column_add(&paths, i - tree->paths[i].parent);
		column_add(&paths, GPOINTER_TO_UINT(g_hash_table_lookup(ids, function)));
	}
	for (guint i = 0; i < numbered->len; i++) {
		const struct site *site = numbered->pdata[i];

		column_add(&sites, function_id(writing, site->function));
		column_add(&sites, page_text_number(writing->texts, site->file));
		column_add(&sites, site->line);
	}
	column_write(writing->json, "paths", &paths);
	column_write(writing->json, "sites", &sites);
}

void page_write_timeline(struct json *json, GHashTable *texts, const struct tracks *tracks,
			 const struct run *tracks_run, struct run *run)
{
	g_autoptr(GHashTable) site_numbers = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) chosen = choose_tracks(tracks);
	const struct timeline_writing writing = { json,  tracks,      run, run->function_count,
						  texts, site_numbers };

	admit_captions(texts, chosen);
	json_begin_object(json, "timeline");
	json_unsigned(json, "least", tracks->plan->least_ns);
	json_unsigned(json, "sampleStride", tracks->sample_stride);
	json_unsigned(json, "deepest", tracks->has_deeper_calls ? tracks->paths->max_depth : 0);
	json_bool(json, "lacksEvents", tracks->lacks_events);
	json_text(json, "heapName", run->reading_filters ? "heap's change" : "heap");
	write_stretches(json, tracks_run);
	write_processes(json, tracks_run, &tracks->heap);
	json_unsigned(json, "threadsLeftOut", tracks->all->len - chosen->len);
	json_begin_array(json, "threads");
	for (guint i = 0; i < chosen->len; i++)
		write_track(&writing, chosen->pdata[i]);
	json_end_array(json);
	write_tables(&writing);
	page_write_locks(json, tracks->locks);
	json_end_object(json);
	if (chosen->len < tracks->all->len)
		run_warn(run,
			 "the page's timeline has %s of %s threads: those with the slowest calls, "
			 "and those that lasted longest (--tid and --range choose others)",
			 units_count(chosen->len).text, units_count(tracks->all->len).text);
}
