/* The TimelineData of assets/page/data.js. */
#include "converters/threads/thread_label.h"
#include "converters/writers/html/column.h"
#include "converters/writers/html/page_parts.h"

enum {
	MOST_CAPTION_BYTES = 3000000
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
	GHashTable *text_numbers; /* the strings are borrowed */
	GPtrArray *texts;
	GHashTable *site_numbers;
	GPtrArray *sites;
	uint64_t least_captioned_ns; /* a shorter call has no caption unless it is wanted */
};

static guint number_of(GHashTable *numbers, GPtrArray *list, const void *thing)
{
	void *number;

	if (g_hash_table_lookup_extended(numbers, thing, NULL, &number))
		return GPOINTER_TO_UINT(number);
	g_hash_table_insert(numbers, (void *)thing, GUINT_TO_POINTER(list->len));
	g_ptr_array_add(list, (void *)thing);
	return list->len - 1;
}

static guint text_number(const struct timeline_writing *writing, const char *text)
{
	return number_of(writing->text_numbers, writing->texts, text);
}

static uint32_t function_id(const struct timeline_writing *writing, const struct function *function)
{
	const struct function *same = run_function(writing->run, function);

	if (!same)
		g_error("out of memory");
	return same->merged->index;
}

static int compare_durations(const void *left, const void *right)
{
	uint64_t a = (*(const struct track_item *const *)left)->total_ns;
	uint64_t b = (*(const struct track_item *const *)right)->total_ns;

	return (a < b) - (a > b);
}

static uint64_t find_least_captioned_ns(const struct tracks *tracks)
{
	g_autoptr(GPtrArray) items = g_ptr_array_new();
	g_autoptr(GHashTable) captions = g_hash_table_new(g_str_hash, g_str_equal);
	size_t bytes = 0;

	for (guint i = 0; i < tracks->all->len; i++) {
		const GArray *all = ((struct track *)tracks->all->pdata[i])->items;

		for (guint at = 0; at < all->len; at++) {
			struct track_item *item = &g_array_index(all, struct track_item, at);

			if (item->site && item->caption)
				g_ptr_array_add(items, item);
		}
	}
	g_ptr_array_sort(items, compare_durations);
	for (guint i = 0; i < items->len; i++) {
		const struct track_item *item = items->pdata[i];

		bytes += g_hash_table_add(captions, item->caption) ? strlen(item->caption) : 0;
		if (bytes > MOST_CAPTION_BYTES)
			return item->total_ns + 1;
	}
	return 0;
}

struct item_columns {
	struct column kinds, ends, durations, costs, sites, flags, amounts, captioned, captions,
		gap_calls, gap_rests;
};

static void add_call(const struct timeline_writing *writing, struct item_columns *columns,
		     const struct track_item *item, guint index)
{
	bool has_caption =
		item->caption && (item->is_wanted || item->total_ns >= writing->least_captioned_ns);
	uint32_t flags = item->caption && !has_caption ? ITEM_CAPTION_LEFT_OUT : 0;

	for (size_t i = 0; i < G_N_ELEMENTS(shown_flags); i++)
		flags |= !!(item->flags & shown_flags[i]) << (ITEM_CALL_FLAGS_SHIFT + i);
	column_add(&columns->flags, flags | (item->amounts ? ITEM_HAS_AMOUNTS : 0));
	column_add(&columns->sites, number_of(writing->site_numbers, writing->sites, item->site));
	if (has_caption) {
		column_add_step(&columns->captioned, index);
		column_add(&columns->captions, text_number(writing, item->caption));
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
		column_add(&column, text_number(writing, wait->lock));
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
		column_add(&column,
			   event->text ? text_number(writing, event->text) : event->pause_ns);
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
	g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);

	for (uint32_t i = 1; i < tree->count; i++) {
		const struct function *function = tree->paths[i].function;

		if (!g_hash_table_contains(ids, function))
			g_hash_table_insert(ids, (void *)function,
					    GUINT_TO_POINTER(function_id(writing, function)));
		column_add(&paths, i - tree->paths[i].parent);
		column_add(&paths, GPOINTER_TO_UINT(g_hash_table_lookup(ids, function)));
	}
	for (guint i = 0; i < writing->sites->len; i++) {
		const struct site *site = writing->sites->pdata[i];

		column_add(&sites, function_id(writing, site->function));
		column_add(&sites, text_number(writing, site->file));
		column_add(&sites, site->line);
	}
	column_write(writing->json, "paths", &paths);
	column_write(writing->json, "sites", &sites);
	json_begin_array(writing->json, "texts");
	for (guint i = 0; i < writing->texts->len; i++)
		json_text(writing->json, NULL, writing->texts->pdata[i]);
	json_end_array(writing->json);
}

void page_write_timeline(struct json *json, const struct tracks *tracks,
			 const struct run *tracks_run, struct run *run)
{
	g_autoptr(GHashTable) text_numbers = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) site_numbers = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) texts = g_ptr_array_new();
	g_autoptr(GPtrArray) sites = g_ptr_array_new();
	const struct timeline_writing writing = { json,  tracks,
						  run,   text_numbers,
						  texts, site_numbers,
						  sites, find_least_captioned_ns(tracks) };

	json_begin_object(json, "timeline");
	json_unsigned(json, "least", tracks->least_ns);
	json_unsigned(json, "sampleStride", tracks->sample_stride);
	json_unsigned(json, "deepest", tracks->has_deeper_calls ? tracks->paths->max_depth : 0);
	json_bool(json, "lacksEvents", tracks->lacks_events);
	write_stretches(json, tracks_run);
	write_processes(json, tracks_run, &tracks->heap);
	json_begin_array(json, "threads");
	for (guint i = 0; i < tracks->all->len; i++)
		write_track(&writing, tracks->all->pdata[i]);
	json_end_array(json);
	write_tables(&writing);
	page_write_locks(json, tracks->locks);
	json_end_object(json);
}
