#include "converters/core/run.h"

#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

#include "converters/core/array.h"
#include "converters/core/file_names.h"
#include "converters/core/search_tree.h"
#include "converters/core/source_path.h"

enum {
	FEW_SAMPLES = 100,
	FEW_FUNCTIONS = 2000,
	LEAST_PART_BYTES = 2 << 20,
	MAX_WARNINGS = 20,
	WARNING_BYTES = 1024
};

#define BASIC_MEASURES (1U << MEASURE_TIME | 1U << MEASURE_CALLS)
#define HEAP_MEASURES (1U << MEASURE_ALLOCATED | 1U << MEASURE_FREED | 1U << MEASURE_NET)

/* tsearch() trees. Equal strings are stored once, so that their addresses compare. */
struct run_lookup {
	void *strings;
	void *functions;
	void *sites;
	void *processes;
	void *threads;
	void *families;
	void *files;
	uint32_t functions_told_apart;
};

/* A file that shares its name with another. */
struct shown_file {
	const char *path;
	const char *name;
};

/*
 * The functions of one name in files of one base name: in different builds, maybe one function.
 * Where that is ambiguous, a second family goes by the file's name as it is shown.
 */
struct family {
	bool by_shown_name;
	const char *source_name;
	const char *file_name;
	const struct function *first;
	const struct function *latest;
	uint32_t latest_trace;
	bool ambiguous; /* some trace has two of them */
};

#define RETURN_IF_DIFFERENT(a, b, field)                                                           \
	do {                                                                                       \
		if ((uint64_t)(a)->field != (uint64_t)(b)->field)                                  \
			return (uint64_t)(a)->field < (uint64_t)(b)->field ? -1 : 1;               \
	} while (0)

static int compare_strings(const void *a, const void *b)
{
	return strcmp(a, b);
}

static int compare_functions(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	RETURN_IF_DIFFERENT(a, b, source_hash);
	RETURN_IF_DIFFERENT(a, b, line);
	return strcmp(a->source_name, b->source_name);
}

static int compare_sites(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	RETURN_IF_DIFFERENT(a, b, function);
	RETURN_IF_DIFFERENT(a, b, line);
	RETURN_IF_DIFFERENT(a, b, flags);
	return strcmp(a->path, b->path);
}

static int compare_processes(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	RETURN_IF_DIFFERENT(a, b, pid);
	RETURN_IF_DIFFERENT(a, b, image);
	RETURN_IF_DIFFERENT(a, b, trace);
	return strcmp(a->host, b->host);
}

static int compare_threads(const void *left, const void *right)
{
	const struct thread *a = left, *b = right;

	RETURN_IF_DIFFERENT(a, b, tid);
	RETURN_IF_DIFFERENT(a, b, process);
	return 0;
}

static int compare_families(const void *left, const void *right)
{
	const struct family *a = left, *b = right;

	RETURN_IF_DIFFERENT(a, b, by_shown_name);
	RETURN_IF_DIFFERENT(a, b, source_name);
	return strcmp(a->file_name, b->file_name);
}

static int compare_files(const void *left, const void *right)
{
	const struct shown_file *a = left, *b = right;

	RETURN_IF_DIFFERENT(a, b, path);
	return 0;
}

static void *find(const void *key, void *const *tree, __compar_fn_t compare)
{
	void **node = tfind(key, tree, compare);

	return node ? *node : NULL;
}

struct run *run_new(void)
{
	struct run *run = calloc(1, sizeof *run);

	if (!run || !(run->lookup = calloc(1, sizeof *run->lookup))) {
		free(run);
		return NULL;
	}
	run->complete = true;
	run->measures = BASIC_MEASURES;
	run->least_part_bytes = LEAST_PART_BYTES;
	return run;
}

void run_free(struct run *run)
{
	if (!run)
		return;
	for (uint32_t i = 0; i < run->process_count; i++)
		serial_set_clear(&run->processes[i]->freed);
	tdestroy(run->lookup->strings, free);
	tdestroy(run->lookup->functions, free);
	tdestroy(run->lookup->sites, free);
	tdestroy(run->lookup->processes, free);
	tdestroy(run->lookup->threads, free);
	tdestroy(run->lookup->families, free);
	tdestroy(run->lookup->files, free);
	for (uint32_t i = 0; i < run->trace_count; i++)
		free(run->traces[i]);
	free(run->functions);
	free(run->sites);
	free(run->traces);
	free(run->processes);
	free(run->threads);
	free(run->warnings);
	free(run->lookup);
	free(run);
}

static const char *or_empty(const char *text)
{
	return text ? text : "";
}

const char *run_string(struct run *run, const char *text)
{
	if (!text || !*text)
		return "";

	const char *known = find(text, &run->lookup->strings, compare_strings);

	return known ? known
		     : add_copy(text, strlen(text) + 1, &run->lookup->strings, compare_strings);
}

static bool keep(struct run *run, const char **text)
{
	*text = run_string(run, *text);
	return *text != NULL;
}

struct trace *run_add_trace(struct run *run, const char *path)
{
	if (!keep(run, &path) || !array_make_room(&run->traces, run->trace_count, sizeof(void *)))
		return NULL;

	struct trace *trace = malloc(sizeof *trace);

	if (!trace)
		return NULL;
	*trace = (struct trace){
		.index = run->trace_count, .path = path, .mode = "", .measures = BASIC_MEASURES
	};
	return run->traces[run->trace_count++] = trace;
}

static bool keep_file(struct run *run, const char **file, const char **path)
{
	char *whole = strdup(or_empty(*path ? *path : *file));

	if (!whole)
		return false;
	source_path_normalise(whole);
	*file = run_string(run, source_path_as_given(or_empty(*file)));
	*path = run_string(run, whole);
	free(whole);

	const struct shown_file *shown =
		find(&(struct shown_file){ .path = *path }, &run->lookup->files, compare_files);

	if (shown)
		*file = shown->name;
	return *file && *path;
}

static struct family family_key(const struct function *function, bool by_shown_name)
{
	return (struct family){ .by_shown_name = by_shown_name,
				.source_name = function->source_name,
				.file_name =
					by_shown_name ? function->file : basename(function->file),
				.first = function };
}

/* Notes that the trace being read has this function. */
static bool join_family(struct run *run, const struct function *function, bool by_shown_name)
{
	struct family key = family_key(function, by_shown_name);
	struct family *family = find(&key, &run->lookup->families, compare_families);

	if (!family)
		family = add_copy(&key, sizeof key, &run->lookup->families, compare_families);
	if (!family)
		return false;
	if (family->latest && family->latest != function &&
	    family->latest_trace == run->trace_count)
		family->ambiguous = true;
	family->latest = function;
	family->latest_trace = run->trace_count;
	return true;
}

static struct function *add_function(struct run *run, struct function *key)
{
	if (!key->bare_name || !*key->bare_name)
		key->bare_name = key->source_name;
	if (!keep(run, &key->source_name) || !keep(run, &key->bare_name) ||
	    !keep(run, &key->symbol) || !keep(run, &key->alias) ||
	    !keep_file(run, &key->file, &key->path) || !keep(run, &key->groups) ||
	    !keep(run, &key->caption_template) ||
	    !array_make_room(&run->functions, run->function_count, sizeof(void *)))
		return NULL;
	key->name = *key->alias ? key->alias : key->source_name;
	key->index = run->function_count;
	key->debt = 0;
	key->margin_ns = 0;

	struct function *function =
		add_copy(key, sizeof *key, &run->lookup->functions, compare_functions);

	if (function)
		function->merged = run->functions[run->function_count++] = function;
	return function;
}

struct function *run_function(struct run *run, const struct function *like)
{
	struct function key = *like;

	key.source_name = or_empty(key.source_name);

	struct function *function = find(&key, &run->lookup->functions, compare_functions);

	if (!function)
		function = add_function(run, &key);
	if (!function || !join_family(run, function, false))
		return NULL;
	function->last_trace = run->trace_count;
	return function;
}

struct site *run_site(struct run *run, const struct site *like)
{
	struct site key = *like;

	key.index = run->site_count;
	if (!keep_file(run, &key.file, &key.path))
		return NULL;

	struct site *site = find(&key, &run->lookup->sites, compare_sites);

	if (!site && array_make_room(&run->sites, run->site_count, sizeof(void *)) &&
	    (site = add_copy(&key, sizeof key, &run->lookup->sites, compare_sites)))
		run->sites[run->site_count++] = site;
	if (site)
		site->last_trace = run->trace_count;
	return site;
}

static struct serial_set *scouted_blocks(const struct run *run, struct process key)
{
	if (!run->scout || key.trace->index >= run->scout->trace_count)
		return NULL;
	key.trace = run->scout->traces[key.trace->index];

	struct process *scouted = find(&key, &run->scout->lookup->processes, compare_processes);

	return scouted ? &scouted->freed : NULL;
}

struct process *run_process(struct run *run, const struct process *like)
{
	struct process key = *like;

	key.host = or_empty(key.host);
	key.index = run->process_count;
	key.options = "";
	key.to_be_freed = scouted_blocks(run, key);

	struct process *process = find(&key, &run->lookup->processes, compare_processes);

	if (!process && keep(run, &key.host) && keep(run, &key.program) &&
	    keep(run, &key.command_line) &&
	    array_make_room(&run->processes, run->process_count, sizeof(void *)) &&
	    (process = add_copy(&key, sizeof key, &run->lookup->processes, compare_processes)))
		run->processes[run->process_count++] = process;
	return process;
}

void run_add_measures(struct run *run, struct trace *trace, unsigned measures)
{
	run->measures |= measures;
	trace->measures |= measures;
}

void run_set_mode(struct run *run, struct process *process, uint32_t mode, const char *options)
{
	process->mode |= mode;
	if (options && *options && keep(run, &options))
		process->options = options;
	if (mode & MODE_MEMORY_UNSEEN)
		run_warn(run,
			 "the memory of %s (pid %u) could not be watched: it has an allocator of "
			 "its own, is linked statically, or ran without libctrace-memory",
			 process->program, process->pid);
	else if (mode & MODE_MEMORY)
		run_add_measures(run, process->trace,
				 HEAP_MEASURES | (process->to_be_freed ? 1U << MEASURE_LEAKED : 0));
	if (mode & MODE_INSTRUCTIONS)
		run_add_measures(run, process->trace, 1U << MEASURE_INSTRUCTIONS);
	if (mode & MODE_CPU && !(process->trace->measures & 1U << MEASURE_RUNNING))
		run_warn(run, "%s was recorded with --cpu, but has no context switches",
			 process->trace->path);
	run->sampled |= !!(mode & MODE_SUMMARY);
}

struct thread *run_thread(struct run *run, const struct thread *like)
{
	struct thread key = { .index = run->thread_count,
			      .tid = like->tid,
			      .process = like->process,
			      .name = like->name,
			      .begin_ns = UINT64_MAX };
	struct thread *thread = find(&key, &run->lookup->threads, compare_threads);

	if (!thread && keep(run, &key.name) &&
	    array_make_room(&run->threads, run->thread_count, sizeof(void *)) &&
	    (thread = add_copy(&key, sizeof key, &run->lookup->threads, compare_threads)))
		run->threads[run->thread_count++] = thread;
	return thread;
}

__attribute__((format(printf, 2, 0))) static void warn(struct run *run, const char *format,
						       va_list arguments)
{
	char text[WARNING_BYTES] = "further warnings are left out";

	if (run->warning_count < MAX_WARNINGS)
		vsnprintf(text, sizeof text, format, arguments);

	const char *warning = run_string(run, text);

	for (uint32_t i = 0; i < run->warning_count; i++)
		if (run->warnings[i] == warning)
			return;
	if (warning && array_make_room(&run->warnings, run->warning_count, sizeof(void *)))
		run->warnings[run->warning_count++] = (char *)warning;
}

void run_warn(struct run *run, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	warn(run, format, arguments);
	va_end(arguments);
}

void run_lose(struct run *run, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	warn(run, format, arguments);
	va_end(arguments);
	run->complete = false;
}

void run_add_recording_filter(struct run *run, const char *filter)
{
	const char *before = or_empty(run->recording_filters);
	char text[WARNING_BYTES];

	if (strstr(before, filter))
		return;
	snprintf(text, sizeof text, "%s%s%s", before, *before ? "; " : "", filter);
	run->recording_filters = run_string(run, text);
}

void run_keep_pause(struct run *run, const struct pause *pause)
{
	struct pause *kept = run->longest_pauses;
	size_t place = KEPT_PAUSES;

	for (; place && kept[place - 1].duration_ns < pause->duration_ns; place--)
		if (place < KEPT_PAUSES)
			kept[place] = kept[place - 1];
	if (place < KEPT_PAUSES)
		kept[place] = *pause;
}

static void note_filters(struct run *run)
{
	char note[3 * WARNING_BYTES];

	for (uint32_t i = 0; i < run->process_count; i++) {
		const struct process *process = run->processes[i];

		if (!(process->mode & MODE_FILTERED))
			continue;
		run->filtered = true;
		run_add_recording_filter(run,
					 *process->options ? process->options : "CTRACE_OPTIONS");
	}

	const char *recording = or_empty(run->recording_filters),
		   *reading = or_empty(run->reading_filters);

	snprintf(
		note, sizeof note,
		"Filtered%s%s%s%s%.1000s. Calls that were left out count as part of their callers.",
		*recording ? " when recorded, by " : "", recording,
		*recording && *reading ? ", and" : "", *reading ? " when read, by " : "", reading);
	if (*recording || *reading)
		run->filter_note = run_string(run, note);
}

static void qualify_heap(struct run *run)
{
	bool may_free_more = !run->complete;

	for (uint32_t i = 0; i < run->process_count; i++) {
		const struct process *process = run->processes[i];

		if (!(process->mode & (MODE_MEMORY | MODE_MEMORY_UNSEEN)) && *process->command_line)
			run_warn(run, "%s was recorded without --memory: its bytes are not counted",
				 process->program);
		if (process->mode & MODE_MEMORY_UNSEEN)
			run->partial_measures |= HEAP_MEASURES | 1U << MEASURE_LEAKED;
		may_free_more |= process->mode & MODE_MEMORY && process->fate == PROCESS_UNKNOWN;
	}
	if (may_free_more && run->measures & 1U << MEASURE_LEAKED)
		run_warn(run, "leaked bytes are upper bounds: the trace may lack frees, since it "
			      "is incomplete or does not show every process's end");
}

/* Whether file_names_tell_apart() has renamed its file. */
static bool is_end_of_path(const struct function *function)
{
	return function->file != function->path &&
	       (uintptr_t)function->file - (uintptr_t)function->path < strlen(function->path);
}

static void remember_file_name(struct run *run, const struct function *function)
{
	struct shown_file file = { function->path, function->file };

	if (!find(&file, &run->lookup->files, compare_files))
		add_copy(&file, sizeof file, &run->lookup->files, compare_files);
}

static void tell_files_apart(struct run *run)
{
	struct file_name *names = calloc(run->function_count + run->site_count + 1, sizeof *names);
	size_t count = 0;

	if (!names)
		return;
	/* One whose path is just its name has no directory to go by, as in LTTng's call sites. */
	for (struct function **at = run->functions; at < run->functions + run->function_count; at++)
		if ((*at)->last_trace == run->trace_count && (*at)->path != (*at)->file)
			names[count++] = (struct file_name){ &(*at)->file, (*at)->path };
	for (struct site **at = run->sites; at < run->sites + run->site_count; at++)
		if ((*at)->last_trace == run->trace_count && (*at)->path != (*at)->file)
			names[count++] = (struct file_name){ &(*at)->file, (*at)->path };
	file_names_tell_apart(names, count);
	free(names);
}

void run_tell_files_apart(struct run *run)
{
	uint32_t known = run->lookup->functions_told_apart;

	/* Each time sorts them all, so a large run waits until it has grown by an eighth. */
	if (run->function_count <= known + (known > FEW_FUNCTIONS ? known / 8 : 0))
		return;
	run->lookup->functions_told_apart = run->function_count;
	tell_files_apart(run);
	for (struct function **at = run->functions; at < run->functions + run->function_count; at++)
		if (is_end_of_path(*at))
			remember_file_name(run, *at);
}

void run_finish_trace(struct run *run)
{
	tell_files_apart(run);
	for (uint32_t i = 0; i < run->function_count; i++)
		if (run->functions[i]->last_trace == run->trace_count)
			join_family(run, run->functions[i], true);
}

static const struct family *family_of(const struct run *run, const struct function *function)
{
	for (int by_shown_name = 0; by_shown_name < 2; by_shown_name++) {
		struct family key = family_key(function, by_shown_name);
		const struct family *family = find(&key, &run->lookup->families, compare_families);

		if (family && !family->ambiguous)
			return family;
	}
	return NULL;
}

void run_finish(struct run *run)
{
	run->has_cpu_times = run->trace_count > 0;
	for (uint32_t i = 0; i < run->trace_count; i++) {
		const struct trace *trace = run->traces[i];

		run->wall_ns += trace->wall_ns;
		run->utime_ns += trace->utime_ns;
		run->stime_ns += trace->stime_ns;
		run->has_cpu_times &= trace->has_cpu_times;
		run->measures &= trace->measures;
	}
	/* A probe may be preempted, but the probes cannot have used more than all did. */
	if (run->has_cpu_times && run->utime_ns + run->stime_ns)
		run->probe_ns = MIN(run->probe_ns, run->utime_ns + run->stime_ns);
	note_filters(run);
	if (run->sampled && run->samples < FEW_SAMPLES)
		run_warn(run, "times are rough: the summary has only %u samples",
			 (unsigned)run->samples);
	if (run->measures & HEAP_MEASURES)
		qualify_heap(run);
	for (uint32_t i = 0; i < run->function_count; i++) {
		const struct family *family = family_of(run, run->functions[i]);

		if (!family || family->first == run->functions[i])
			continue;
		run->functions[i]->merged = family->first;
		run->functions[family->first->index]->margin_ns += run->functions[i]->margin_ns;
	}
}

uint32_t run_real_thread_count(const struct run *run)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < run->thread_count; i++)
		count += run->threads[i]->tid || !(run->threads[i]->process->mode & MODE_SUMMARY);
	return count;
}

uint64_t trace_time(struct trace *trace, int64_t unix_ns)
{
	if (!trace->has_origin) {
		trace->has_origin = true;
		trace->origin_unix_ns = unix_ns;
	}
	return unix_ns > trace->origin_unix_ns ? (uint64_t)unix_ns - trace->origin_unix_ns : 0;
}
