#include "converters/model/run.h"

#include "common/base/array.h"
#include "common/format/glob.h"
#include "converters/model/run_internal.h"

enum {
	MIN_SHARD_BYTES = 2 << 20
};

#define BASIC_MEASURES (1U << MEASURE_TIME | 1U << MEASURE_CALLS)

#define PROCESS_KEY(process, trace, host)                                                          \
	SET_KEY((process)->pid, (process)->image, (uintptr_t)(trace), (uintptr_t)(host))

static const char no_text[] = "";

static struct set_key string_key(const char *text)
{
	return (struct set_key){ text, strlen(text) + 1 };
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
	run->min_shard_bytes = MIN_SHARD_BYTES;
	return run;
}

void run_free(struct run *run)
{
	if (!run)
		return;
	for (uint32_t i = 0; i < run->process_count; i++) {
		serial_set_clear(&run->processes[i]->fates.freed);
		serial_set_clear(&run->processes[i]->fates.allocated_by_peak);
		serial_set_clear(&run->processes[i]->fates.freed_by_peak);
	}
	if (run->namer)
		run->namer->free(run->namer);
	copy_set_clear(&run->lookup->strings);
	copy_set_clear(&run->lookup->functions);
	copy_set_clear(&run->lookup->sites);
	copy_set_clear(&run->lookup->processes);
	copy_set_clear(&run->lookup->threads);
	copy_set_clear(&run->lookup->families);
	copy_set_clear(&run->lookup->files);
	for (uint32_t i = 0; i < run->trace_count; i++) {
		free(run->traces[i]->stretches);
		free(run->traces[i]);
	}
	free(run->functions);
	free(run->sites);
	free(run->traces);
	free(run->processes);
	free(run->threads);
	free(run->warnings);
	free(run->lookup);
	free(run);
}

const char *run_string(struct run *run, const char *text)
{
	if (!text || !*text)
		return no_text;
	return copy_set_find(&run->lookup->strings, string_key(text))
		       ?: copy_set_add(&run->lookup->strings, string_key(text), "", 0);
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

static struct function *add_function(struct run *run, struct set_key identity, struct function *key)
{
	if (!key->bare_name || !*key->bare_name)
		key->bare_name = key->source_name;
	if (!keep(run, &key->bare_name) || !keep(run, &key->symbol) || !keep(run, &key->alias) ||
	    !run_keep_file(run, &key->file, &key->path) || !keep(run, &key->groups) ||
	    !keep(run, &key->caption_template) ||
	    !array_make_room(&run->functions, run->function_count, sizeof(void *)))
		return NULL;
	key->name = *key->alias ? key->alias : key->source_name;
	key->brief_name = key->label = key->short_name = key->name;
	key->index = run->function_count;
	key->last_trace = UINT32_MAX;
	key->debt = 0;
	key->margin_ns = 0;
	key->counted_calls = 0;
	key->samples = 0;
	key->shared_ns = 0;

	struct function *function =
		copy_set_add(&run->lookup->functions, identity, key, sizeof *key);

	if (function)
		function->merged = run->functions[run->function_count++] = function;
	return function;
}

struct function *run_function(struct run *run, const struct function *like)
{
	struct function key = *like;

	if (!keep(run, &key.source_name))
		return NULL;

	struct set_key identity = SET_KEY((uintptr_t)key.source_name, key.line, key.source_hash);
	struct function *function = copy_set_find(&run->lookup->functions, identity)
					    ?: add_function(run, identity, &key);

	if (!function ||
	    (function->last_trace != run->trace_count && !run_join_family(run, function)))
		return NULL;
	function->last_trace = run->trace_count;
	return function;
}

struct site *run_site(struct run *run, const struct site *like)
{
	struct site key = *like;

	key.index = run->site_count;
	if (!run_keep_file(run, &key.file, &key.path))
		return NULL;

	struct set_key identity =
		SET_KEY((uintptr_t)key.function, (uintptr_t)key.path, key.line, key.flags);
	struct site *site = copy_set_find(&run->lookup->sites, identity);

	if (!site && array_make_room(&run->sites, run->site_count, sizeof(void *)) &&
	    (site = copy_set_add(&run->lookup->sites, identity, &key, sizeof key))) {
		run->sites[run->site_count++] = site;
		if (run->namer && run->namer->names_at_first_call)
			run->namer->name(run->namer, run, &site->function, 1);
	}
	if (site)
		site->last_trace = run->trace_count;
	return site;
}

static void learn_from_heap_prepass(const struct run *run, struct process *process)
{
	const struct run *prepass = run->heap_prepass;

	if (!prepass || process->trace->index >= prepass->trace_count)
		return;

	const char *host =
		*process->host ? copy_set_find(&prepass->lookup->strings, string_key(process->host))
			       : process->host;
	const struct process *earlier =
		copy_set_find(&prepass->lookup->processes,
			      PROCESS_KEY(process, prepass->traces[process->trace->index], host));

	if (!earlier)
		return;
	process->known_fates = &earlier->fates;
	process->peak = earlier->peak;
	process->peak_ns = earlier->peak_ns;
}

struct process *run_process(struct run *run, const struct process *like)
{
	struct process key = *like;

	if (!keep(run, &key.host))
		return NULL;
	key.index = run->process_count;
	key.options = "";
	learn_from_heap_prepass(run, &key);

	struct set_key identity = PROCESS_KEY(&key, key.trace, key.host);
	struct process *process = copy_set_find(&run->lookup->processes, identity);

	if (!process && keep(run, &key.program) && keep(run, &key.command_line) &&
	    array_make_room(&run->processes, run->process_count, sizeof(void *)) &&
	    (process = copy_set_add(&run->lookup->processes, identity, &key, sizeof key)))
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
	if (mode & MODE_ARGUMENTS_UNSEEN)
		run_warn(run,
			 "the arguments of %s were not recorded: --args needs the x86-64 probe",
			 process->program);
	if (mode & MODE_MEMORY_UNSEEN)
		run_warn(run,
			 "the memory of %s (pid %u) could not be watched: it has an allocator of "
			 "its own, is linked statically, or ran without libctrace-memory",
			 process->program, process->pid);
	else if (mode & MODE_MEMORY)
		run_add_measures(run, process->trace,
				 HEAP_MEASURES | (process->known_fates ? FATE_MEASURES : 0));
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
	struct set_key identity = SET_KEY((uintptr_t)key.process, key.tid);
	struct thread *thread = copy_set_find(&run->lookup->threads, identity);

	if (!thread && keep(run, &key.name) &&
	    array_make_room(&run->threads, run->thread_count, sizeof(void *)) &&
	    (thread = copy_set_add(&run->lookup->threads, identity, &key, sizeof key)))
		run->threads[run->thread_count++] = thread;
	return thread;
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

void function_add_sums(struct function *sum, const struct function *more)
{
	sum->margin_ns += more->margin_ns;
	sum->counted_calls += more->counted_calls;
	sum->samples += more->samples;
	sum->shared_ns += more->shared_ns;
}

bool function_matches(const struct function *function, const char *glob)
{
	const struct glob_function names = { function->source_name, function->bare_name,
					     function->symbol, function->alias, function->flags };

	return glob_matches_function(glob, &names);
}
