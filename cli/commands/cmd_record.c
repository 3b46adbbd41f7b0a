/* ctrace record */
#include <fcntl.h>
#include <getopt.h>
#include <glib.h>
#include <linux/futex.h>
#include <stdio.h>
#include <string.h>

#include "cli/attach/attachment.h"
#include "cli/command.h"
#include "cli/installation.h"
#include "cli/options.h"
#include "cli/record/closing_line.h"
#include "cli/record/error_shm_owner.h"
#include "cli/record/lttng_session.h"
#include "cli/record/output_directory.h"
#include "cli/record/program.h"
#include "cli/record/recording_totals.h"
#include "cli/record/usage.h"
#include "cli/record/usage_meter.h"
#include "common/abi/probe_abi.h"
#include "common/format/session_shm.h"
#include "common/process/bus_errors.h"
#include "runtime/session/heap.h"
#include "runtime/session/installed.h"
#include "runtime/session/observer.h"
#include "runtime/session/settings.h"
#include "runtime/sys/clock.h"

#define FLUSH_TIMEOUT_NS 60000000000 /* the buffers may be full, and the disk slow */

struct record_request {
	GString *runtime_options; /* for CTRACE_OPTIONS */
	struct settings settings;
};

/* The resources of one recording. */
struct record_job {
	struct output_directory directory;
	struct private_session *session; /* NULL without --lttng */
	struct recording recording;
	int folder_fd; /* of the recording, which someone may move */
	struct buffers buffers;
	struct error_shm *error_shm;
	struct usage_meter meter;
	char **environment;
	struct program program;
	struct attachment *attachment; /* in place of the program, or NULL */
};

static int take_record_option(const struct option_spec *option, const char *value,
			      struct error *error)
{
	const struct record_option *own = record_options;

	while (own->name != option->name)
		own++;
	return own->parse(own, option->target, value, error);
}

/* The runtime's options are parsed later, from the very text that the runtime will get. */
static GArray *list_options(struct record_request *request)
{
	GArray *specs = g_array_new(true, true, sizeof(struct option_spec));

	for (const struct record_option *option = record_options; option->name; option++) {
		struct option_spec spec = { option->name, option->letter, option->argument,
					    option->help, .target = &request->settings };

		if (option->is_record_only)
			spec.take = take_record_option;
		else
			spec.echo = request->runtime_options;
		g_array_append_val(specs, spec);
	}
	return specs;
}

static int check_request(struct record_request *request, bool has_program, struct error *error)
{
	if (settings_parse(&request->settings, request->runtime_options->str, error))
		return -1;
	if (has_program && request->settings.pids.count)
		return error_set(error, 0, "record takes a program or --pid, but not both");
	if (!has_program && !request->settings.pids.count)
		return error_set(error, 0,
				 "record needs a program to run, as in 'ctrace record ./app', or "
				 "a running one, as in 'ctrace record -p 1234'");
	if (!request->settings.output && !request->settings.lttng_url)
		request->settings.output = DEFAULT_TRACE;
	return 0;
}

static void set_variable(struct record_job *job, const char *name, const char *value)
{
	job->environment = value ? g_environ_setenv(job->environment, name, value, true)
				 : g_environ_unsetenv(job->environment, name);
}

static int open_session(struct record_job *job, const struct settings *settings,
			const char *libraries, struct error *error)
{
	job->session = lttng_session_open(settings, job->directory.path, libraries, error);
	if (!job->session)
		return -1;
	if (settings->lttng_events) {
		const struct session_plan *plan = &job->session->plan;
		g_autofree char *shm = g_build_filename(plan->folder, SESSION_SHM_FILE, NULL);

		set_variable(job, LTTNG_VARIABLE, "1");
		set_variable(job, "LTTNG_UST_ALLOW_BLOCKING", "1");
		set_variable(job, "LTTNG_HOME", plan->home);
		set_variable(job, "LTTNG_UST_APP_PATH", NULL); /* it overrides LTTNG_HOME */
		set_variable(job, SESSION_SHM_VARIABLE, shm);
	}
	if (settings->lttng_url)
		fprintf(stderr, "ctrace: streaming as session %s\n", job->session->plan.name);
	return 0;
}

/* The watcher goes first in LD_PRELOAD, ahead of any other allocator. */
static int preload_heap_watcher(struct record_job *job, const char *libraries, struct error *error)
{
	const char *others = g_environ_getenv(job->environment, "LD_PRELOAD");
	char watcher[PATH_MAX];

	if (installed_file(watcher, libraries, HEAP_WATCHER_FILE, error))
		return -1;

	const char *sanitizer = g_environ_getenv(job->environment, "ASAN_OPTIONS");
	g_autofree char *sanitizer_options = g_strjoin(":", HEAP_ASAN_OPTION, sanitizer, NULL);
	/* The loader splits LD_PRELOAD at spaces too, but not LD_LIBRARY_PATH. */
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

static int start_observers(struct record_job *job, const struct record_request *request,
			   const char *libraries, struct error *error)
{
	const struct settings *settings = &request->settings;
	const struct pids *watched =
		job->attachment ? &settings->pids : &(struct pids){ 1, { getpid() } };

	for (uint32_t i = 0; i < watched->count; i++)
		if (observer_ensure(&job->recording, settings, watched->all[i], libraries, error))
			return -1;
	return observer_join_writer(&job->recording, settings, request->runtime_options->str,
				    job->attachment ? WRITER_OF_ATTACH : WRITER_OF_RECORD,
				    libraries, &job->buffers, error);
}

static int prepare(struct record_job *job, const struct record_request *request,
		   struct error *error)
{
	const struct settings *settings = &request->settings;
	g_autofree char *libraries = installation_library_folder();
	char runtime[PATH_MAX];

	if (installed_file(runtime, libraries, CTRACE_RUNTIME_FILE, error))
		return -1;
	if (settings->pids.count && !(job->attachment = attachment_open(settings, error)))
		return -1;
	if (settings->memory && preload_heap_watcher(job, libraries, error))
		return -1;
	if (settings->output && output_directory_prepare(&job->directory, settings->output, error))
		return -1;
	if (settings->lttng && open_session(job, settings, libraries, error))
		return -1;

	const char *target = job->session ? job->session->plan.spool : job->directory.path;

	if (recording_join(&job->recording, target, error) ||
	    start_observers(job, request, libraries, error))
		return -1;
	job->folder_fd = open(job->recording.folder, O_PATH | O_CLOEXEC);
	if (job->attachment)
		return attachment_prepare(job->attachment, &job->recording, &job->buffers,
					  request->runtime_options->str, error);
	set_variable(job, OUTPUT_VARIABLE, settings->lttng_events ? NULL : target);
	set_variable(job, OPTIONS_VARIABLE, request->runtime_options->str);
	set_variable(job, CTRACE_RUNTIME_VARIABLE, runtime);
	/* These come last, so that the program inherits them and the helper programs do not. */
	job->meter = usage_meter_start();
	job->error_shm = error_shm_open();
	return 0;
}

static void finish_files(const struct recording *recording, const struct usage *usage,
			 struct record_result *result)
{
	struct trace_status *status = recording->status;
	struct recording_totals totals = recording_count(recording->folder);
	bool is_in_place = recording_check_place(recording) == 0;

	if (is_in_place && usage)
		usage_save(usage, recording->folder);
	if (!is_in_place || (!result->settings->summary && !totals.still_written &&
			     totals.streams < status->streams_created))
		__atomic_fetch_or(&status->losses, LOSS_DIRECTORY_GONE, __ATOMIC_RELAXED);
	result->outcome = (struct record_outcome){ .calls = totals.calls,
						   .bytes = totals.bytes,
						   .modules = status->modules,
						   .losses = status->losses };
	result->has_counted = totals.has_counted;
	result->still_written = totals.still_written;
}

/* Readers can do without an adder, but the directory would stay large. */
static void replace_lost_adder(const struct recording *recording, const struct settings *settings)
{
	g_autofree char *libraries = installation_library_folder();
	struct settings adding = { settings->max_size, .every_call = true, .summary = true };
	struct error ignored;

	observer_ensure(recording, &adding, getpid(), libraries, &ignored);
}

/* Has the writer write all that the program has left, and lets it exit unless others need it. */
static void leave_writer(struct record_job *job)
{
	const struct buffers *buffers = &job->buffers;
	struct trace_status *status = job->recording.status;

	if (!buffers->header)
		return;
	if (job->attachment)
		__atomic_store_n(&buffers->header->pause_request, REQUEST_DETACH, __ATOMIC_RELAXED);
	buffers_await_flush(buffers, FLUSH_TIMEOUT_NS);

	bool has_died = buffers->header->writer_tid & FUTEX_OWNER_DIED;

	if (has_died)
		buffers_set_state(buffers, BUFFERS_ABSENT);
	/* On a full disk, the status file may lack these. */
	__atomic_fetch_or(&status->losses,
			  buffers->header->losses | (has_died ? LOSS_WRITER_DIED : 0),
			  __ATOMIC_RELAXED);
	status->modules = MAX(status->modules, buffers->header->modules);
	buffers_unmap(&job->buffers);
}

static void finish_recording(struct record_job *job, struct record_result *result)
{
	const struct rusage *used = &job->program.usage;
	struct trace_note reaped = { .kind = NOTE_PROCESS_REAPED,
				     .pid = job->program.pid,
				     .ticks = clock_checked_ticks(),
				     .utime_ns = timeval_ns(used->ru_utime),
				     .stime_ns = timeval_ns(used->ru_stime),
				     .peak_memory_bytes = used->ru_maxrss * 1024 };
	struct trace_status *status = job->recording.status;

	reaped.wait_status = job->program.wait_status;
	leave_writer(job);
	__atomic_fetch_or(&status->losses, error_shm_losses(job->error_shm), __ATOMIC_RELAXED);
	if (!result->settings->lttng_events && !job->attachment) {
		recording_note(&job->recording, &reaped);
		result->allocator_unseen = status->modes & MODE_MEMORY_UNSEEN;
	}

	struct usage usage = { 0 };

	if (job->attachment)
		reaped = (struct trace_note){ 0 };
	else
		usage = usage_meter_stop(&job->meter, &job->program.usage);
	if (result->settings->summary)
		replace_lost_adder(&job->recording, result->settings);
	observer_release(&job->recording);
	if (!job->session) {
		finish_files(&job->recording, job->attachment ? NULL : &usage, result);
		return;
	}
	result->outcome = lttng_session_close(job->session, &reaped);
	if (result->path && !job->attachment) {
		g_autofree char *folder = g_build_filename(result->path, LTTNG_TRACES_FOLDER, NULL);

		usage_save(&usage, folder);
	}
}

/* Deletes the oldest trace at the first call, so that a long run needs space for only two. */
static void keep_if_recorded(void *context)
{
	struct record_job *job = context;
	struct recording_totals totals = job->directory.is_pending
						 ? recording_count(job->recording.folder)
						 : (struct recording_totals){ 0 };

	if (totals.calls || totals.has_counted)
		output_directory_keep(&job->directory);
}

/* These two return 0, or the status to exit with. */

static int run_program(struct record_job *job, char **argv, struct error *error)
{
	int status = program_start(&job->program, argv, job->environment, error);

	while (!status && job->directory.is_pending && !program_ends_within(&job->program, 200))
		keep_if_recorded(job);
	return status;
}

static int run_attached(struct record_job *job, struct error *error)
{
	return attachment_record(job->attachment, &job->buffers, keep_if_recorded, job, error)
		       ? EXIT_RECORD_FAILED
		       : 0;
}

/* The writer goes on in a directory that is moved. Returns its new path, or NULL. */
static char *follow_directory(struct record_job *job)
{
	if (job->session || recording_check_place(&job->recording) == 0)
		return NULL;

	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", job->folder_fd);
	g_autofree char *folder = g_file_read_link(link, NULL);
	g_autofree char *directory = folder ? g_path_get_dirname(folder) : NULL;

	return directory && recording_name(&job->recording, directory) == 0 &&
			       recording_check_place(&job->recording) == 0
		       ? g_steal_pointer(&directory)
		       : NULL;
}

static void finish(struct record_job *job, const struct settings *settings, const char *program)
{
	g_autofree char *moved = follow_directory(job);
	struct record_result result = { .settings = settings,
					.program = program,
					.path = moved ? moved : job->directory.path,
					.name = moved ? moved : settings->output,
					.wait_status = job->program.wait_status };

	bus_errors_survive();
	finish_recording(job, &result);
	result.has_survivors = result.still_written || error_shm_has_users(job->error_shm);

	bool has_calls = result.outcome.calls || result.has_counted;

	/* An empty run replaces no trace. If a child may yet record, the next run decides. */
	result.is_discarded =
		!has_calls && job->directory.has_earlier_trace && !result.has_survivors;
	closing_line_print(&result);
	if (result.is_discarded)
		output_directory_undo(&job->directory);
	else if (has_calls)
		output_directory_keep(&job->directory);
}

static int record(const struct record_request *request, char **argv)
{
	struct record_job job = { .environment = g_get_environ() };
	struct error error;
	int status = prepare(&job, request, &error) ? EXIT_RECORD_FAILED
		     : job.attachment               ? run_attached(&job, &error)
						    : run_program(&job, argv, &error);

	if (status) {
		if (job.session)
			lttng_session_close(job.session, &(struct trace_note){ 0 });
		leave_writer(&job);
		observer_release(&job.recording);
		if (job.directory.path)
			output_directory_undo(&job.directory);
		command_fail(&error);
	} else {
		status = job.attachment ? 0 : program_wait(&job.program);
		finish(&job, &request->settings, argv[0]);
	}
	attachment_free(job.attachment);
	output_directory_clear(&job.directory);
	g_strfreev(job.environment);
	return status;
}

static int run(int argc, char **argv)
{
	g_autoptr(GString) runtime_options = g_string_new("");
	struct record_request request = { runtime_options, SETTINGS_DEFAULT };
	g_autoptr(GArray) options = list_options(&request);
	const struct syntax syntax = {
		.operands = "[--] PROGRAM [ARGUMENT...]",
		.description = "Runs a program that was compiled with the plugin, and records its "
			       "calls and\n"
			       "those of its children. With -p it records one that is running. An\n"
			       "earlier trace is kept as DIR.old.\n",
		.example = "  ctrace record ./app input.txt\n"
			   "  ctrace record -p 1234 --duration 10s\n",
		.options = (struct option_spec *)options->data,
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
	return record(&request, argv + optind);
}

const struct command command_record = { "run a program and record its calls", run };
