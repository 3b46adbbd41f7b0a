#include "converters/analysis/idle_time.h"

#include "common/base/units.h"
#include "converters/threads/thread_label.h"

enum {
	MOST_LABELS = 3
};

struct entry {
	struct waited waited;
	struct histogram durations;
};

static void free_entry(void *entry)
{
	histogram_clear(&((struct entry *)entry)->durations);
	g_free(entry);
}

static struct entry *add(GHashTable **table, const struct thread *thread, struct waited more)
{
	if (!*table)
		*table = g_hash_table_new_full(NULL, NULL, NULL, free_entry);

	struct entry *entry = g_hash_table_lookup(*table, thread);

	if (!entry)
		g_hash_table_insert(*table, (void *)thread, entry = g_new0(struct entry, 1));
	entry->waited.self_ns += more.self_ns;
	entry->waited.total_ns += more.total_ns;
	return entry;
}

void idle_time_add(GHashTable **table, const struct thread *thread, const struct call *call,
		   bool with_total)
{
	struct waited waited = { call_self(call, AMOUNT_WAITED),
				 with_total ? call_total(call, AMOUNT_WAITED) : 0 };

	if (waited.self_ns || waited.total_ns)
		add(table, thread, waited);
}

void idle_time_add_duration(GHashTable **table, const struct thread *thread, uint64_t duration_ns)
{
	histogram_add(&add(table, thread, (struct waited){ 0 })->durations, duration_ns);
}

void idle_time_pass_durations(GHashTable *table, struct histogram *into)
{
	GHashTableIter each;

	if (!table)
		return;
	g_hash_table_iter_init(&each, table);
	for (void *thread, *entry; g_hash_table_iter_next(&each, &thread, &entry);)
		if (!((struct thread *)thread)->idle_threads)
			histogram_merge(into, &((struct entry *)entry)->durations);
}

void idle_time_merge(GHashTable **into, GHashTable **from)
{
	g_autoptr(GHashTable) table = g_steal_pointer(from);
	GHashTableIter each;

	if (!table)
		return;
	g_hash_table_iter_init(&each, table);
	for (void *thread, *value; g_hash_table_iter_next(&each, &thread, &value);) {
		const struct entry *theirs = value;
		struct entry *ours =
			add(into, ((struct thread *)thread)->merged_into ?: thread, theirs->waited);

		histogram_merge(&ours->durations, &theirs->durations);
	}
}

struct waited idle_time_sum(GHashTable *table, uint32_t first_trace, uint32_t end_trace)
{
	struct waited sum = { 0 };
	GHashTableIter each;

	if (!table)
		return sum;
	g_hash_table_iter_init(&each, table);
	for (void *thread, *entry; g_hash_table_iter_next(&each, &thread, &entry);) {
		uint32_t trace = ((struct thread *)thread)->process->trace->index;

		if (!((struct thread *)thread)->idle_threads || trace < first_trace ||
		    trace >= end_trace)
			continue;
		sum.self_ns += ((struct entry *)entry)->waited.self_ns;
		sum.total_ns += ((struct entry *)entry)->waited.total_ns;
	}
	return sum;
}

struct waited idle_time_take(GHashTable **given)
{
	g_autoptr(GHashTable) table = g_steal_pointer(given);

	return idle_time_sum(table, 0, UINT32_MAX);
}

static void add_once(GPtrArray *texts, const char *text)
{
	if (texts->len <= MOST_LABELS &&
	    !g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
		g_ptr_array_add(texts, (void *)text);
}

static void append_list(GString *list, const GPtrArray *texts)
{
	for (guint i = 0; i < texts->len; i++)
		g_string_append_printf(list, "%s%s", i ? ", " : "",
				       i < MOST_LABELS ? (const char *)texts->pdata[i] : "...");
}

char *idle_threads_describe(const struct run *run, const struct process *only)
{
	g_autoptr(GPtrArray) labels = g_ptr_array_new();
	GString *text = g_string_new(NULL);
	uint32_t count = 0;

	for (uint32_t i = 0; i < run->thread_count; i++) {
		const struct thread *thread = run->threads[i];

		if (!thread->idle_threads || (only && thread->process != only))
			continue;
		count += thread->idle_threads;
		if (thread->tid)
			add_once(labels, thread_label(thread));
	}
	g_string_printf(text, "%s idle thread%s%s", units_count(count).text, count == 1 ? "" : "s",
			labels->len ? " (" : "");
	append_list(text, labels);
	g_string_append(text, labels->len ? ")" : "");
	return g_string_free(text, FALSE);
}

void idle_time_note(struct run *run, uint64_t left_out_ns)
{
	if (!left_out_ns)
		return;

	g_autofree char *threads = idle_threads_describe(run, NULL);
	g_autoptr(GPtrArray) functions = g_ptr_array_new();
	g_autoptr(GString) note = g_string_new(NULL);

	for (uint32_t i = 0; i < run->thread_count; i++)
		if (run->threads[i]->idle_threads)
			add_once(functions, run->threads[i]->activity.waits_in->brief_name);
	g_string_printf(note, "%s waited %s%s in ", threads, units_duration(left_out_ns).text,
			run->sampled ? ", longest" : "");
	append_list(note, functions);
	g_string_append(note, ". That is left out; --idle shows it.");
	run->idle_note = run_string(run, note->str);
}
