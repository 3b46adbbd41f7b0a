/* ctrace record */
#include <errno.h>
#include <getopt.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "cli/installation.h"
#include "cli/options.h"
#include "cli/record/closing_line.h"
#include "cli/record/error_shm_owner.h"
#include "cli/record/lttng_session.h"
#include "cli/record/output_directory.h"
#include "cli/record/program.h"
#include "cli/record/recording_totals.h"
#include "cli/record/usage_meter.h"
#include "common/abi/probe_abi.h"
#include "common/base/quantity.h"
#include "runtime/session/heap.h"
#include "runtime/session/settings.h"
#include "runtime/sys/installed.h"

enum {
	OPTION_LTTNG = OPTION_LONG_ONLY,
	OPTION_LTTNG_URL,
	OPTION_MAX_SIZE,
	OPTION_SUMMARY,
	OPTION_LAST,
	OPTION_MEMORY,
	OPTION_CPU,
	OPTION_INSIDE,
	OPTION_NOT_INSIDE,
	OPTION_DEPTH,
};

static const struct option_spec options[] = {
	{ "output", 'o', "DIR", "write the trace there (default: ctrace.data)" },
	{ "max-size", OPTION_MAX_SIZE, "SIZE", "stop recording at this size (default: 4G)" },
	{ "summary", OPTION_SUMMARY, NULL,
	  "count calls by path and sample time, in bounded space" },
	{ "last", OPTION_LAST, "SIZE", "keep only each thread's newest SIZE" },
	{ "memory", OPTION_MEMORY, NULL, "count the bytes allocated and freed in each call" },
	{ "cpu", OPTION_CPU, NULL, "split time into running, blocked and preempted" },
	{ "inside", OPTION_INSIDE, "GLOB", "record only these functions and their callees" },
	{ "not-inside", OPTION_NOT_INSIDE, "GLOB",
	  "never record these functions or their callees" },
	{ "depth", OPTION_DEPTH, "N", "record only the outermost N levels" },
	{ "lttng", OPTION_LTTNG, "[packed|events]",
	  "record through a private, lossless LTTng session" },
	{ "lttng-url", OPTION_LTTNG_URL, "URL", "stream that session to an lttng-relayd" },
	{ 0 },
};

struct request {
	const char *output;
	bool lttng;
	bool lttng_events;
	const char *lttng_url;
	GString *runtime_options;
	struct settings settings; /* what those come to */
};

/* All that one run holds. */
struct job {
	struct output_directory directory;
	struct private_session *session;
	struct recording recording;
	bool writes_files; /* if not, only the observer uses the recording */
	struct error_shm *error_shm;
	struct observation observation;
	bool observed;
	char **environment;
	struct program program;
};

static int take_option(void *settings, int key, const char *value, struct error *error)
{
	struct request *request = settings;
	int events = 0;

	switch (key) {
	case 'o':
		request->output = value;
		return *value ? 0 : error_set(error, 0, "the directory's name is empty");
	case OPTION_LTTNG:
		events = value ? parse_choice(value, (const char *[]){ "packed", "events", NULL },
					      error)
			       : 0;
		request->lttng = true;
		request->lttng_events = events == 1;
		return events < 0 ? -1 : 0;
	case OPTION_LTTNG_URL:
		request->lttng = true;
		request->lttng_url = value;
		return 0;
	default:
		options_append(request->runtime_options, options, key, value);
		return 0;
	}
}

static int check_request(struct request *request, bool has_program, struct error *error)
{
	const struct settings *settings = &request->settings;

	if (settings_parse(&request->settings, request->runtime_options->str, error))
		return -1;
	if (request->lttng && settings->summary)
		return error_set(
			error, 0,
			"--summary does not go with --lttng: a summary has no events to send");
	if (request->lttng && settings->last_size)
		return error_set(
			error, 0,
			"--last does not go with --lttng; use a snapshot session of LTTng's own");
	if (request->lttng_url && request->output)
		return error_set(error, 0,
				 "-o does not go with --lttng-url: the relay keeps the trace");
	if (request->lttng_events && settings->max_size != SETTINGS_DEFAULT.max_size)
		return error_set(
			error, 0,
			"--max-size does not go with --lttng=events: LTTng writes those itself");
	if (!has_program)
		return error_set(error, 0,
				 "record needs a program to run, as in 'ctrace record ./app'");
	return 0;
}

static void set_variable(struct job *job, const char *name, const char *value)
{
	job->environment = value ? g_environ_setenv(job->environment, name, value, true)
				 : g_environ_unsetenv(job->environment, name);
}

static int open_session(struct job *job, const struct request *request, const char *libraries,
			struct error *error)
{
	struct lttng_request wanted = { request->lttng_events, job->directory.path,
					request->lttng_url, libraries };

	job->session = lttng_session_open(&wanted, error);
	if (!job->session)
		return -1;
	for (char *const *variable = lttng_session_environment(job->session); *variable;
	     variable++) {
		g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);

		set_variable(job, parts[0], parts[1]);
	}
	if (request->lttng_url)
		fprintf(stderr, "ctrace: streaming as session %s\n",
			lttng_session_name(job->session));
	return 0;
}

/* First in the list, so that it comes before any other allocator. */
static int preload_heap_watcher(struct job *job, const char *libraries, struct error *error)
{
	const char *others = g_environ_getenv(job->environment, "LD_PRELOAD");
	char watcher[PATH_MAX];

	if (installed_file(watcher, libraries, HEAP_WATCHER_FILE, error))
		return -1;

	const char *sanitizer = g_environ_getenv(job->environment, "ASAN_OPTIONS");
	g_autofree char *sanitizer_options = g_strjoin(":", HEAP_ASAN_OPTION, sanitizer, NULL);
	/* LD_PRELOAD splits at spaces too. The search path does not. */
	bool by_name = strchr(libraries, ' ');
	g_autofree char *list = g_strjoin(":", by_name ? HEAP_WATCHER_FILE : watcher, others, NULL);
	const char *searched = g_environ_getenv(job->environment, "LD_LIBRARY_PATH");
	g_autofree char *search_path =
		g_strjoin(":", libraries, searched && *searched ? searched : NULL, NULL);

	if (strpbrk(libraries, by_name ? ":;" : ":"))
		return error_set(
			error, 0,
			"--memory cannot preload %s: the loader splits paths at ':' and ';'; "
			"move ctrace to a path without them",
			watcher);
	if (by_name)
		set_variable(job, "LD_LIBRARY_PATH", search_path);
	set_variable(job, "LD_PRELOAD", list);
	set_variable(job, "ASAN_OPTIONS", sanitizer_options);
	return 0;
}

static int prepare(struct job *job, const struct request *request, struct error *error)
{
	g_autofree char *libraries = installation_library_folder();
	char runtime[PATH_MAX];

	if (installed_file(runtime, libraries, CTRACE_RUNTIME_FILE, error))
		return -1;
	if (request->settings.memory && preload_heap_watcher(job, libraries, error))
		return -1;
	if (!request->lttng_url &&
	    output_directory_prepare(&job->directory, request->output, error))
		return -1;
	if (request->lttng && open_session(job, request, libraries, error))
		return -1;

	const char *target = job->session ? lttng_session_spool(job->session) : job->directory.path;

	if (recording_join(&job->recording, target, error))
		return -1;
	job->writes_files = !request->lttng_events;
	set_variable(job, OUTPUT_VARIABLE, job->writes_files ? target : NULL);
	set_variable(job, OPTIONS_VARIABLE, request->runtime_options->str);
	set_variable(job, CTRACE_RUNTIME_VARIABLE, runtime);
	job->observed = !observation_begin(&job->observation, &job->recording, &request->settings,
					   libraries, error);
	/* Last, so that only the program and its descendants have its address. */
	job->error_shm = error_shm_open();
	return job->observed ? 0 : -1;
}

static struct record_verdict conclude(struct job *job)
{
	struct trace_note reaped =
		recording_end_note(NOTE_PROCESS_REAPED, job->program.pid, &job->program.usage);
	struct trace_status *status = job->recording.status;
	struct record_verdict verdict = { .wait_status = job->program.wait_status };

	reaped.wait_status = job->program.wait_status;
	/* They are of whole processes, so no moment at which recording stopped is noted. */
	__atomic_fetch_or(&status->losses, error_shm_losses(job->error_shm), __ATOMIC_RELAXED);
	if (job->writes_files) {
		recording_note(&job->recording, &reaped);
		verdict.allocator_unseen = status->modes & MODE_MEMORY_UNSEEN;
	}
	observation_end(&job->observation, &job->program);
	if (job->session) {
		lttng_session_close(job->session, &reaped, &verdict.outcome);
		observation_save_for_lttng(&job->observation, job->directory.path);
		return verdict;
	}
	observation_save(&job->observation);

	struct recorded recorded = recorded_tidy(&job->recording);

	if (recording_check_place(&job->recording) ||
	    (!recorded.still_written && recorded.streams < status->streams_created))
		__atomic_fetch_or(&status->losses, LOSS_DIRECTORY_GONE, __ATOMIC_RELAXED);
	verdict.outcome = (struct lttng_outcome){ .calls = recorded.calls,
						  .bytes = recorded.bytes,
						  .modules = status->modules,
						  .losses = status->losses };
	verdict.still_written = recorded.still_written;
	return verdict;
}

/* So that a long run needs room for two traces, not three. */
static void keep_once_recorded(struct job *job)
{
	while (job->directory.is_pending && !program_ends_within(&job->program, 200))
		if (recorded_has_calls(&job->recording))
			output_directory_keep(&job->directory);
}

static void finish(struct job *job, const struct request *request, const char *program)
{
	struct record_verdict verdict = conclude(job);
	const struct settings *settings = &request->settings;

	verdict.program = program;
	verdict.directory = request->lttng_url ? NULL : request->output;
	verdict.path = job->directory.path;
	verdict.is_lttng = request->lttng;
	verdict.has_every_call =
		!request->lttng && !settings->summary && !settings->memory && !settings->cpu;
	verdict.is_filtered = settings->inside.bytes || settings->not_inside.bytes;

	verdict.has_survivors = verdict.still_written || error_shm_has_users(job->error_shm);

	/* An empty run pushes no trace out. If it may yet record, the next run decides. */
	verdict.is_discarded = !verdict.outcome.calls && job->directory.has_earlier_trace &&
			       !verdict.has_survivors;
	verdict_print(&verdict);
	if (verdict.is_discarded)
		output_directory_undo(&job->directory);
	else if (verdict.outcome.calls)
		output_directory_keep(&job->directory);
}

static int record(const struct request *request, char **argv)
{
	struct job job = { .environment = g_get_environ() };
	struct error error;
	int status = prepare(&job, request, &error)
			     ? EXIT_RECORD_FAILED
			     : program_start(&job.program, argv, job.environment, &error);

	if (status) {
		if (job.session)
			lttng_session_close(job.session, NULL, &(struct lttng_outcome){ 0 });
		if (job.observed)
			observation_end(&job.observation, NULL);
		if (job.directory.path)
			output_directory_undo(&job.directory);
		command_fail(&error);
	} else {
		keep_once_recorded(&job);
		status = program_wait(&job.program);
		finish(&job, request, argv[0]);
	}
	output_directory_clear(&job.directory);
	g_strfreev(job.environment);
	return status;
}

static int run(int argc, char **argv)
{
	g_autoptr(GString) runtime_options = g_string_new("");
	struct request request = { .runtime_options = runtime_options,
				   .settings = SETTINGS_DEFAULT };
	const struct syntax syntax = {
		.operands = "[--] PROGRAM [ARGUMENT...]",
		.description = "Runs a program that was compiled with the plugin, and records its "
			       "calls and\n"
			       "those of its children. An earlier trace is kept as DIR.old.\n",
		.example = "  ctrace record ./app input.txt\n",
		.own = { options, take_option, &request },
		.stops_at_operand = true,
	};
	int status = options_parse(&syntax, NULL, argc, argv);
	struct error error;

	if (status != OPTIONS_PARSED)
		return status ? EXIT_RECORD_FAILED : 0;
	if (check_request(&request, optind < argc, &error)) {
		command_fail(&error);
		return EXIT_RECORD_FAILED;
	}
	if (!request.output)
		request.output = DEFAULT_TRACE;
	return record(&request, argv + optind);
}

const struct command command_record = { "run a program and record its calls", run };
