#include "converters/readers/traces.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "converters/readers/ctf/recording.h"
#include "converters/readers/ctf/status.h"
#include "converters/readers/lttng/reader.h"
#include "converters/threads/idle.h"

/* A relay daemon's folders go host/session/archives/chunk/ust/uid/N/64-bit. */
enum {
	MAX_FOLDER_DEPTH = 12
};

struct trace_search {
	struct run *run;
	GPtrArray *recordings;
	GPtrArray *other_ctf;
	GHashTable *seen; /* "device:inode", since links can make loops */
	const char *path;
	bool is_disk_full;
};

/* Returns 0, or the errno value with which `folder` could not be listed. */
static int search_folder(struct trace_search *search, const char *folder, int depth)
{
	struct stat facts;
	struct dirent **entries;

	if (stat(folder, &facts) < 0)
		return errno;
	if (!S_ISDIR(facts.st_mode))
		return ENOTDIR;
	if (!g_hash_table_add(search->seen, g_strdup_printf("%ju:%ju", (uintmax_t)facts.st_dev,
							    (uintmax_t)facts.st_ino)))
		return 0;

	enum folder_kind kind = folder_kind(folder);

	if (kind != FOLDER_PLAIN)
		g_ptr_array_add(kind == FOLDER_RECORDING ? search->recordings : search->other_ctf,
				g_strdup(folder));
	if (kind != FOLDER_PLAIN || depth == MAX_FOLDER_DEPTH)
		return 0;

	g_autofree char *mark = g_build_filename(folder, TRACE_DISK_FULL_FILE, NULL);

	if (access(mark, F_OK) == 0) {
		search->is_disk_full = true;
		status_report_loss(search->run, search->path, LOSS_DISK_FULL,
				   "free some space, or record with --summary and without --lttng");
	}

	int count = scandir(folder, &entries, NULL, alphasort);

	if (count < 0)
		return errno;
	for (int i = 0; i < count; i++) {
		g_autofree char *path = g_build_filename(folder, entries[i]->d_name, NULL);
		int failure =
			entries[i]->d_name[0] == '.' ? 0 : search_folder(search, path, depth + 1);

		if (failure && failure != ENOTDIR && failure != ENOENT)
			run_lose(search->run, "cannot look in %s: %s", path, strerror(failure));
		free(entries[i]);
	}
	free(entries);
	return 0;
}

/* Returns 0 if the consumer can do with what the recording has. */
static int check_summary(const struct recording_reader *recording, const char *path,
			 const struct consumer *consumer, struct error *error)
{
	bool keeps_calls = recording_keeps_calls(recording);

	if (consumer->takes_kept ? keeps_calls : consumer->takes_sums && !consumer->needs_streams)
		return 0;
	if (keeps_calls)
		return error_set(error, 0,
				 "'%s' has the sums of the whole run, but only some single calls, "
				 "which slowest, replay and export show; for this command or its "
				 "options, record without --keep-slow and --min-duration",
				 path);
	return error_set(error, 0,
			 "'%s' is a summary, which has no single calls, captions, call sites or "
			 "threads; for this command or its options, record without --summary",
			 path);
}

/* An unreadable recording only makes the run incomplete, unless no recording can be read. */
static int read_recordings(const struct trace_search *search, struct trace *trace,
			   struct consumer *consumer, struct error *error)
{
	g_autoptr(GPtrArray) opened =
		g_ptr_array_new_with_free_func((GDestroyNotify)recording_free);

	for (guint i = 0; i < search->recordings->len; i++) {
		struct recording_reader *recording =
			recording_open(search->recordings->pdata[i], search->run, trace, error);

		if (recording)
			g_ptr_array_add(opened, recording);
		else
			run_lose(search->run, "%s", error->message);
	}
	if (!opened->len)
		return -1;
	trace->mode = "files";
	for (guint i = 0; i < opened->len; i++) {
		if (!recording_has_summaries(opened->pdata[i]))
			continue;
		if (check_summary(opened->pdata[i], trace->path, consumer, error) < 0)
			return -1;
		trace->mode = recording_keeps_calls(opened->pdata[i]) ? "summary and kept calls"
								      : "summary";
	}
	trace->has_cpu_times = true;
	for (guint i = 0; i < opened->len; i++)
		recording_read(opened->pdata[i], consumer);
	return 0;
}

static void warn_of_several_traces(const struct trace_search *search, const char *path)
{
	g_autofree char *first = g_path_get_dirname(search->recordings->pdata[0]);

	for (guint i = 1; i < search->recordings->len; i++) {
		g_autofree char *other = g_path_get_dirname(search->recordings->pdata[i]);

		if (strcmp(first, other) == 0)
			continue;
		run_warn(search->run,
			 "%s holds several traces, such as %s and %s, which are read as one run",
			 path, first, other);
		return;
	}
}

static int read_found(const struct trace_search *search, const char *path,
		      struct consumer *consumer, struct error *error)
{
	struct trace *trace = run_add_trace(search->run, path);

	if (!trace)
		return error_set(error, ENOMEM, "cannot read '%s'", path);
	if (search->recordings->len)
		warn_of_several_traces(search, path);
	if (search->recordings->len && read_recordings(search, trace, consumer, error) < 0)
		return -1;
	if (!search->other_ctf->len)
		return 0;
	g_ptr_array_add(search->other_ctf, NULL);
	return lttng_read(search->run, trace, (const char *const *)search->other_ctf->pdata,
			  consumer, error);
}

static int read_trace(struct run *run, const char *path, struct consumer *consumer,
		      struct error *error)
{
	g_autoptr(GPtrArray) recordings = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) other_ctf = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct trace_search search = { run, recordings, other_ctf, seen, path, false };
	uint32_t old_warnings = run->warning_count;
	int failure = search_folder(&search, path, 0);

	if (failure == ENOENT)
		return error_set(error, 0,
				 "there is no trace '%s'; 'ctrace record PROGRAM' makes one", path);
	if (failure)
		return error_set(error, failure, "cannot read '%s'", path);

	bool is_found = recordings->len || other_ctf->len;
	int result = is_found ? read_found(&search, path, consumer, error) : LTTNG_NO_CALLS;

	if (result != LTTNG_NO_CALLS)
		return result;
	/* A full disk explains why calls are absent, but no other failure. */
	if (search.is_disk_full)
		return error_set(error, 0, "'%s' has no calls that can be read: %s", path,
				 status_loss_text(LOSS_DISK_FULL));
	if (is_found)
		return -1;
	if (run->warning_count > old_warnings)
		return error_set(error, 0, "%s", run->warnings[old_warnings]);
	return error_set(error, 0, "'%s' is not a trace: there is no recording in it", path);
}

static void run_prepass(struct prepass *prepass, const char *const *paths, struct run *main_run)
{
	struct error ignored;

	if (!(prepass->run = run_new()))
		g_error("out of memory");
	prepass->run->is_prepass = true;
	prepass->begin(prepass);
	while (*paths && !prepass->consumer.stop &&
	       read_trace(prepass->run, *paths, &prepass->consumer, &ignored) == 0)
		paths++;
	prepass->end(prepass, main_run);
}

int traces_read(struct run *run, const char *const *paths, struct prepass *const *prepasses,
		struct consumer *consumer, struct error *error)
{
	int result = 0;

	for (struct prepass *const *each = prepasses; each && *each; each++)
		run_prepass(*each, paths, run);
	for (; *paths && result == 0; paths++) {
		result = read_trace(run, *paths, consumer, error);
		run_finish_trace(run);
	}
	run_finish(run);
	idle_find_threads(run);
	for (struct prepass *const *each = prepasses; each && *each; each++)
		g_clear_pointer(&(*each)->run, run_free);
	return result;
}

struct run *traces_try_read(const char *path, bool skims, struct consumer *consumer)
{
	struct run *run = run_new();
	struct error error;

	if (!run)
		return NULL;
	run->skims = skims;
	if (traces_read(run, (const char *[]){ path, NULL }, NULL, consumer, &error))
		g_clear_pointer(&run, run_free);
	return run;
}
