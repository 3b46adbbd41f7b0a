#include "converters/readers/ctf/kept_calls.h"

#include <errno.h>
#include <unistd.h>

#include "converters/model/keep_rules.h"
#include "converters/readers/ctf/folder.h"
#include "converters/readers/ctf/kept_play.h"
#include "converters/summary/excerpts.h"

struct listed_excerpt {
	struct excerpt header;
	const struct excerpt *in_memory; /* or NULL, and then it lies in a file */
	uint64_t offset;
	uint32_t rank;
};

struct kept_calls {
	const char *folder;
	struct run *run;
	struct trace *trace;
	struct consumer *consumer;
	GArray *excerpts;
	GPtrArray *buffers;     /* of those in memory */
	GTree *processes;       /* struct kept_process, by struct summary_key */
	GHashTable *globs;      /* whether each of --keep-slow has matched a function */
	uint64_t dropped_calls; /* slow ones */
	uint64_t longest_dropped_ns;
};

static void lose_file(const struct kept_calls *calls, uint32_t rank)
{
	run_lose(calls->run, "%s/" KEPT_FILE_PREFIX "%u is damaged, so some kept calls are missing",
		 calls->folder, rank);
}

static bool list_file(struct kept_calls *calls, int descriptor, uint32_t rank, uint64_t bytes)
{
	struct listed_excerpt listed = { .offset = sizeof(struct kept_file), .rank = rank };

	for (; bytes; bytes -= listed.header.bytes, listed.offset += listed.header.bytes) {
		if (pread(descriptor, &listed.header, sizeof listed.header, (off_t)listed.offset) !=
			    sizeof listed.header ||
		    !excerpt_at((const uint8_t *)&listed.header, bytes))
			return false;
		g_array_append_val(calls->excerpts, listed);
	}
	return true;
}

/* Returns its header, or zeros. A file is empty if the observer was killed as it made it. */
static struct kept_file open_file(struct kept_calls *calls, uint32_t rank)
{
	int descriptor = folder_open_numbered(calls->folder, KEPT_FILE_PREFIX, rank);
	off_t size = descriptor < 0 ? -1 : lseek(descriptor, 0, SEEK_END);
	struct kept_file header = { 0 };

	if (size && (pread(descriptor, &header, sizeof header, 0) != sizeof header ||
		     header.magic != KEPT_MAGIC))
		header = (struct kept_file){ .bytes = UINT64_MAX };
	if (size && calls->consumer->takes_kept &&
	    (header.bytes > size - sizeof header || !header.magic ||
	     !list_file(calls, descriptor, rank, header.bytes)))
		lose_file(calls, rank);
	calls->trace->bytes += MAX(size, 0);
	if (descriptor >= 0)
		close(descriptor);
	return header;
}

static void add_dropped(struct kept_calls *calls, uint64_t count, uint64_t longest_ns)
{
	calls->dropped_calls += count;
	calls->longest_dropped_ns = MAX(calls->longest_dropped_ns, longest_ns);
	calls->run->dropped_slow_calls += count;
}

static void open_files(struct kept_calls *calls)
{
	struct error ignored;
	g_autoptr(GArray) ranks = folder_list(calls->folder, KEPT_FILE_PREFIX, &ignored);
	const char *path = calls->trace->path;

	for (guint i = 0; ranks && i < ranks->len; i++) {
		uint32_t rank = g_array_index(ranks, uint32_t, i);
		struct kept_file header = open_file(calls, rank);

		if (rank)
			add_dropped(calls, header.dropped_calls, header.longest_dropped_ns);
		if (!rank && header.dropped_calls)
			(calls->consumer->takes_kept ? run_lose : run_warn)(
				calls->run,
				"%s: to stay within --max-size, the last %s calls of at least "
				"--min-duration were not kept; they still count",
				path, units_count(header.dropped_calls).text);
	}
}

static int compare_keys(const void *left, const void *right, void *unused)
{
	(void)unused;
	return summary_compare_keys(left, right);
}

static void free_process(void *process)
{
	decoder_finish(((struct kept_process *)process)->decoder, 0);
	g_free(process);
}

struct kept_calls *kept_calls_open(const char *folder, struct run *run, struct trace *trace,
				   struct consumer *consumer)
{
	struct kept_calls *calls = g_new(struct kept_calls, 1);

	*calls = (struct kept_calls){
		folder,
		run,
		trace,
		consumer,
		g_array_new(FALSE, FALSE, sizeof(struct listed_excerpt)),
		g_ptr_array_new_with_free_func(free),
		g_tree_new_full(compare_keys, NULL, g_free, free_process),
		.globs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	open_files(calls);
	return calls;
}

static void take_excerpts(struct kept_calls *calls, struct record_list *list)
{
	const struct excerpt *excerpt;

	for (size_t at = 0;
	     at < list->size && (excerpt = excerpt_at(list->bytes + at, list->size - at));
	     at += excerpt->bytes)
		g_array_append_vals(calls->excerpts,
				    &(struct listed_excerpt){ *excerpt, .in_memory = excerpt }, 1);
	g_ptr_array_add(calls->buffers, list->bytes);
	*list = (struct record_list){ 0 };
}

static void add_pauses(struct run *run, const struct kept *kept, const struct decoder *decoder)
{
	struct process *process = decoder_thread(decoder)->process;

	run->pause_count += kept->pause_count;
	run->paused_ns += kept->paused_ns;
	for (uint32_t i = 0; i < kept->listed_pauses; i++) {
		const struct kept_pause *each = &kept->pauses[i];

		struct pause pause = {
			run_thread(run, &(struct thread){ .tid = each->tid, .process = process }),
			decoder_function(decoder, each->function - 1),
			process->begin_ns + each->begin_ns - kept->origin_ns, each->duration_ns
		};

		if (!pause.thread)
			g_error("out of memory");
		run_keep_pause(run, &pause);
	}
}

static void match_globs(struct kept_calls *calls, const struct keep_rules *rules,
			const struct decoder *decoder)
{
	for (uint32_t i = 0; i < rules->count; i++) {
		struct keep_rule *rule = &rules->all[i];

		bool matches = g_hash_table_lookup(calls->globs, rule->glob);
		const struct function *function;

		for (uint32_t id = 0; !matches && (function = decoder_function(decoder, id)); id++)
			matches = keep_rules_slow_ns(&(struct keep_rules){ rule, .count = 1 },
						     function) != NEVER_SLOW;
		g_hash_table_replace(calls->globs, g_strdup(rule->glob), GINT_TO_POINTER(matches));
	}
}

void kept_calls_add_process(struct kept_calls *calls, struct summary *summary,
			    struct decoder *decoder)
{
	const struct process *process = decoder_thread(decoder)->process;
	struct summary_key key = { process->image, process->pid };
	struct kept *kept = &summary->kept;
	struct run *run = calls->run;
	struct keep_rules rules;

	if (!keep_rules_parse(&rules, process->options))
		g_error("out of memory");

	struct kept_process added = { decoder, kept->origin_ns, rules.count ? 0 : CALL_SLOW };

	g_tree_insert(calls->processes, g_memdup2(&key, sizeof key),
		      g_memdup2(&added, sizeof added));
	run->kept_options = process->options;
	run->keeps_slow |= rules.count > 0;
	run->lacks_short_calls |= rules.min_duration_ns > 0;
	run->shows_kept = calls->consumer->takes_kept;
	add_dropped(calls, kept->dropped_calls, kept->longest_dropped_ns);
	add_pauses(run, kept, decoder);
	match_globs(calls, &rules, decoder);
	keep_rules_clear(&rules);
	if (!calls->consumer->takes_kept)
		return;
	take_excerpts(calls, &kept->finished);
	for (uint32_t i = 0; i < kept->waiting_count; i++)
		take_excerpts(calls, &kept->waiting[i].excerpt);
	for (uint32_t i = 0; i < kept->ordinary_count; i++)
		for (int j = 0; j < ORDINARY_CALLS; j++)
			take_excerpts(calls, &kept->ordinary[i].calls[j].excerpt);
}

static int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_threads(const struct excerpt *a, const struct excerpt *b)
{
	return compare_numbers(a->image, b->image)
		       ?: compare_numbers(a->pid, b->pid)
		       ?: compare_numbers(a->tid, b->tid)
		       ?: compare_numbers(a->stream, b->stream);
}

static int compare_excerpts(const void *left, const void *right)
{
	const struct excerpt *a = left, *b = right;

	return compare_threads(a, b) ?: compare_numbers(a->from_ns, b->from_ns);
}

/* Returns NULL if the observer has put something else there since it was listed. */
static struct excerpt *load(const struct kept_calls *calls, const struct listed_excerpt *listed)
{
	int descriptor = folder_open_numbered(calls->folder, KEPT_FILE_PREFIX, listed->rank);
	struct excerpt *excerpt = g_malloc(listed->header.bytes);
	bool is_there = descriptor >= 0 &&
			pread(descriptor, excerpt, listed->header.bytes, (off_t)listed->offset) ==
				listed->header.bytes &&
			memcmp(excerpt, &listed->header, sizeof *excerpt) == 0;

	if (descriptor >= 0)
		close(descriptor);
	if (!is_there)
		g_clear_pointer(&excerpt, g_free);
	return excerpt;
}

static void play_excerpt(const struct kept_calls *calls, struct kept_play *play,
			 const struct listed_excerpt *listed)
{
	g_autofree struct excerpt *loaded = listed->in_memory ? NULL : load(calls, listed);
	struct call_log log;

	if (!loaded && !listed->in_memory) {
		run_warn(calls->run,
			 "%s: some of the least slow calls were dropped while it was read",
			 calls->trace->path);
		return;
	}
	if (!excerpt_read(loaded ?: listed->in_memory, &log))
		call_log_clear(&log);
	else if (kept_play_add(play, log, listed->header.from_ns))
		return;
	if (loaded)
		lose_file(calls, listed->rank);
	else
		run_lose(calls->run, "%s: a summary is damaged", calls->folder);
}

static void play_thread(const struct kept_calls *calls, const struct listed_excerpt *first,
			const struct listed_excerpt *end)
{
	const struct kept_process *process = g_tree_lookup(
		calls->processes, &(struct summary_key){ first->header.image, first->header.pid });

	if (!process) {
		run_lose(calls->run, "%s: some kept calls belong to no summary, and are left out",
			 calls->folder);
		return;
	}

	struct thread like = { .tid = first->header.tid,
			       .process = decoder_thread(process->decoder)->process };
	struct thread *thread = run_thread(calls->run, &like);

	if (!thread)
		g_error("out of memory");

	struct kept_play *play = kept_play_new(process, calls->run, thread, calls->consumer);

	for (; first < end && !calls->consumer->stop; first++)
		play_excerpt(calls, play, first);
	kept_play_finish(play);
}

static void warn_of_unmatched(void *glob, void *matches, void *context)
{
	const struct kept_calls *calls = context;

	if (!matches)
		run_warn(calls->run, "%s: no function that was called matches '%s' of --keep-slow",
			 calls->trace->path, (const char *)glob);
}

void kept_calls_play(struct kept_calls *calls)
{
	g_array_sort(calls->excerpts, compare_excerpts);
	if (calls->excerpts->len)
		run_tell_files_apart(calls->run);

	const struct listed_excerpt *all = (struct listed_excerpt *)calls->excerpts->data;

	for (guint first = 0, end = 0; first < calls->excerpts->len && !calls->consumer->stop;
	     first = end) {
		while (end < calls->excerpts->len &&
		       !compare_threads(&all[first].header, &all[end].header))
			end++;
		play_thread(calls, &all[first], &all[end]);
	}
	if (calls->dropped_calls)
		run_warn(calls->run,
			 "%s: to stay within --max-size, the least slow calls were dropped: %s, of "
			 "up to %s; they still count",
			 calls->trace->path, units_count(calls->dropped_calls).text,
			 units_duration(calls->longest_dropped_ns).text);
	g_hash_table_foreach(calls->globs, warn_of_unmatched, calls);
	g_array_unref(calls->excerpts);
	g_ptr_array_unref(calls->buffers);
	g_tree_unref(calls->processes);
	g_hash_table_unref(calls->globs);
	g_free(calls);
}
