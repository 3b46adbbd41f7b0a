#include "converters/readers/ctf/summaries.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/format/observer_format.h"
#include "converters/model/schedule.h"
#include "converters/readers/ctf/folder.h"
#include "converters/readers/ctf/kept_calls.h"
#include "converters/readers/ctf/summary_play.h"
#include "converters/summary/catch_up.h"

enum {
	MAX_LOCK_WAIT_MS = 5000 /* the observer may have been stopped */
};

struct summaries {
	const struct status *status;
	struct catch_up catch_up;
	int lock_descriptor;
	bool wants_kept;
	GTree *streams; /* a GArray of struct summed_stream, by struct summary_key */
};

static int lock_as_reader(const char *folder)
{
	struct flock lock = observer_lock(ROLE_READER, F_RDLCK);
	int descriptor = folder_open(folder, OBSERVER_FILE);

	for (int ms = 0; descriptor >= 0 && ms < MAX_LOCK_WAIT_MS &&
			 fcntl(descriptor, F_OFD_SETLK, &lock) < 0 && errno == EAGAIN;
	     ms++)
		g_usleep(1000);
	return descriptor;
}

static int compare_keys(const void *left, const void *right, void *unused)
{
	(void)unused;
	return summary_compare_keys(left, right);
}

static GArray *streams_of(struct summaries *summaries, struct summary_key key)
{
	GArray *streams = g_tree_lookup(summaries->streams, &key);

	if (!streams) {
		streams = g_array_new(FALSE, FALSE, sizeof(struct summed_stream));
		g_tree_insert(summaries->streams, g_memdup2(&key, sizeof key), streams);
	}
	return streams;
}

static bool may_have_any(const struct status *status)
{
	return !status->header.magic || status->header.modes & MODE_SUMMARY;
}

struct summaries *summaries_open(const char *folder, const struct status *status,
				 uint64_t flushed_ticks, struct run *run)
{
	struct summaries *summaries = g_new(struct summaries, 1);

	*summaries =
		(struct summaries){ status,
				    { folder, .reader_run = run, .flushed_ticks = flushed_ticks },
				    lock_as_reader(folder),
				    .streams = g_tree_new_full(compare_keys, NULL, g_free,
							       (GDestroyNotify)g_array_unref) };

	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
	struct summary_key key;

	for (const char *name; entries && (name = g_dir_read_name(entries));)
		if (summary_parse_name(name, &key))
			streams_of(summaries, key);
	return summaries;
}

static void unlock(struct summaries *summaries)
{
	if (summaries->lock_descriptor >= 0)
		close(summaries->lock_descriptor);
	summaries->lock_descriptor = -1;
}

void summaries_free(struct summaries *summaries)
{
	if (!summaries)
		return;
	unlock(summaries);
	catch_up_clear(&summaries->catch_up);
	g_tree_unref(summaries->streams);
	g_free(summaries);
}

bool summaries_claim(struct summaries *summaries, uint32_t stream)
{
	struct summed_stream found;

	if ((!may_have_any(summaries->status) && !g_tree_nnodes(summaries->streams)) ||
	    summaries->status->header.version == 1 ||
	    catch_up_identify(&summaries->catch_up, stream, &found) != STREAM_SUMMED)
		return false;
	found.is_last_reading = true;
	g_array_append_val(streams_of(summaries, found.key), found);
	return true;
}

bool summaries_begin_ticks(const struct summaries *summaries, uint64_t *ticks)
{
	GTreeNode *first = g_tree_node_first(summaries->streams);

	if (first)
		*ticks = ((const struct summary_key *)g_tree_node_key(first))->image;
	return first != NULL;
}

/* Returns false if the summary cannot be read. */
static bool load(struct summaries *summaries, GTreeNode *node, struct summary *summary)
{
	const struct summary_key *key = g_tree_node_key(node);
	const GArray *streams = g_tree_node_value(node);
	struct catch_up *catch_up = &summaries->catch_up;
	struct error error;

	if (summary_load(summary, catch_up->folder, *key, &error) < 0) {
		run_lose(catch_up->reader_run, "%s", error.message);
		return false;
	}
	catch_up_with(catch_up, summary, (const struct summed_stream *)streams->data, streams->len,
		      status_end_ticks(summaries->status, key->pid, key->image));
	for (uint32_t i = 0; i < summary->bookmark_count; i++)
		if (!summary->bookmarks[i].is_done)
			run_lose(catch_up->reader_run,
				 "%s/" TRACE_STREAM_PREFIX "%u is missing or damaged, so its last "
				 "calls are not in the summary",
				 catch_up->folder, summary->bookmarks[i].stream);
	return true;
}

static uint64_t bytes_on_disk(const char *folder, const GArray *streams)
{
	uint64_t bytes = 0;

	for (guint i = 0; i < streams->len; i++) {
		g_autofree char *path =
			g_strdup_printf("%s/" TRACE_STREAM_PREFIX "%u", folder,
					g_array_index(streams, struct summed_stream, i).number);
		struct stat facts;

		if (stat(path, &facts) == 0)
			bytes += MIN(facts.st_size, facts.st_blocks * S_BLKSIZE);
	}
	return bytes;
}

static uint64_t unsplit_ns(const struct paths *paths)
{
	int64_t rest_ns = 0;

	for (uint32_t i = 1; i < paths->count; i++) {
		const int64_t *sums = paths->all[i].sums;

		rest_ns += sums[SUM_SELF_NS] - sums[SUM_RUNNING_NS] - sums[SUM_BLOCKED_NS] -
			   sums[SUM_PREEMPTED_NS];
	}
	return MAX(rest_ns, 0);
}

static void describe_thread(void *context, struct thread *thread)
{
	const struct summaries *summaries = context;

	status_describe(summaries->status, summaries->catch_up.reader_run, thread);
}

static void play(struct summaries *summaries, struct summary *summary, struct trace *trace,
		 struct consumer *consumer, struct kept_calls *kept)
{
	struct run *run = summaries->catch_up.reader_run;
	struct decoder_options options = { TRACE_FORMAT_VERSION, .describe = describe_thread,
					   .context = summaries };
	struct decoder *decoder = decoder_new(run, trace, consumer, options);
	/* The sums are split already. */
	struct schedules *schedules = g_steal_pointer(&trace->schedules);
	struct error cause;

	if (!decoder)
		g_error("out of memory");

	bool is_valid = summary->definitions.size &&
			decoder_feed(decoder, summary->definitions.bytes, summary->definitions.size,
				     0, &cause) == 0 &&
			decoder_thread(decoder) &&
			(!summary->function_count ||
			 decoder_function(decoder, summary->function_count - 1));

	decoder_end_thread(decoder, 0);
	if (is_valid)
		summary_play(summary, decoder, run, consumer, 0);
	else
		run_lose(run, "%s: a summary is damaged", summaries->catch_up.folder);
	if (is_valid && schedules && decoder_thread(decoder)->process->mode & MODE_CPU)
		schedules_add_unknown(schedules, unsplit_ns(&summary->paths));
	trace->schedules = schedules;
	if (is_valid && decoder_thread(decoder)->process->mode & MODE_KEEPS) {
		kept_calls_add_process(kept, summary, decoder);
		return;
	}
	if (is_valid && summaries->wants_kept)
		run_lose(run, "%s: process %u was recorded with --summary, and kept no calls",
			 trace->path, decoder_thread(decoder)->process->pid);
	decoder_finish(decoder, 0);
}

uint32_t summaries_read(struct summaries *summaries, struct trace *trace, struct consumer *consumer)
{
	struct run *run = summaries->catch_up.reader_run;
	struct kept_calls *kept = kept_calls_open(summaries->catch_up.folder, run, trace, consumer);
	/* The run needs the totals even so. */
	struct consumer nobody = { .takes_sums = true };
	bool takes_sums = consumer->takes_sums && !consumer->needs_streams;
	uint32_t covered = 0;

	summaries->wants_kept = consumer->takes_kept;
	run->lacks_sums |= !takes_sums && g_tree_nnodes(summaries->streams);
	for (GTreeNode *node = g_tree_node_first(summaries->streams); node && !consumer->stop;
	     node = g_tree_node_next(node)) {
		struct summary summary;

		if (load(summaries, node, &summary))
			play(summaries, &summary, trace, takes_sums ? consumer : &nobody, kept);
		covered += summary.bookmark_count;
		trace->bytes += summary.file_bytes +
				bytes_on_disk(summaries->catch_up.folder, g_tree_node_value(node));
		summary_clear(&summary);
	}
	/* The consumer may write to a pager, for which the observer must not wait. */
	unlock(summaries);
	kept_calls_play(kept);
	return covered;
}

int summaries_copy(struct summaries *summaries, const char *target, uint64_t *bytes)
{
	int failure = 0;

	for (GTreeNode *node = g_tree_node_first(summaries->streams); node && !failure;
	     node = g_tree_node_next(node)) {
		const struct summary_key *key = g_tree_node_key(node);
		struct summary summary;

		if (!load(summaries, node, &summary))
			continue;
		/* The copy must tell of the loss too, as a stream that it lacks does. */
		if (!summaries->catch_up.reader_run->complete && summary.bookmark_count)
			summary.bookmarks->is_done = false;
		free(summary.blocks.slots);
		summary.blocks = (struct open_blocks){ 0 };
		if (summary_write_draft(&summary, target) < 0 ||
		    summary_publish_draft(target, *key) < 0)
			failure = errno;
		*bytes += summary.file_bytes;
		summary_clear(&summary);
	}
	return failure;
}
