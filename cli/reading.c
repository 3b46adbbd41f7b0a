#include "cli/reading.h"

#include <getopt.h>
#include <signal.h>
#include <unistd.h>

#include "cli/progress.h"
#include "common/base/quantity.h"
#include "converters/analysis/locks/lock_holders.h"
#include "converters/names/short_names.h"
#include "converters/readers/ctf/recording.h"
#include "converters/readers/traces.h"
#include "converters/writers/calls/call_status.h"

const char *const reading_default_paths[] = { DEFAULT_TRACE, NULL };

struct option_spec reading_format_option(int *wants_json)
{
	static const char *const choices[] = { "text", "json", NULL };

	return (struct option_spec){ "format",          0,
				     "FORMAT",          "the output's format (default: text)",
				     option_choice,     wants_json,
				     .choices = choices };
}

static int take_globs(const struct option_spec *option, const char *value, struct error *error)
{
	(void)error;
	globs_add(option->target, value);
	return 0;
}

static int take_ids(const struct option_spec *option, const char *value, struct error *error)
{
	GArray **ids = option->target;
	g_autoptr(GPtrArray) words = NULL;

	globs_add(&words, value);
	if (!*ids)
		*ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	for (guint i = 0; i < words->len; i++) {
		uint64_t id;

		if (parse_count(words->pdata[i], 0, UINT32_MAX, &id, error) < 0)
			return -1;
		g_array_append_val(*ids, (uint32_t){ id });
	}
	return 0;
}

static int take_flows(const struct option_spec *option, const char *value, struct error *error)
{
	GArray **flows = option->target;
	g_autoptr(GPtrArray) words = NULL;

	globs_add(&words, value);
	if (!*flows)
		*flows = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	for (guint i = 0; i < words->len; i++) {
		uint64_t id;

		if (!flow_id_parse(words->pdata[i], &id))
			return error_set(error, 0, "'%s' is no id such as 42 or 0x7f3a10",
					 (const char *)words->pdata[i]);
		g_array_append_val(*flows, id);
	}
	return 0;
}

static int take_duration(const struct option_spec *option, const char *value, struct error *error)
{
	return parse_duration(value, option->target, error);
}

static int take_range(const struct option_spec *option, const char *value, struct error *error)
{
	struct filter *filter = option->target;

	filter->has_range = true;
	return parse_range(value, &filter->range_begin_ns, &filter->range_end_ns, error);
}

static int parse_options(struct reading *reading, const struct syntax *syntax, int argc,
			 char **argv)
{
	static const char *const name_forms[] = { "short", "full", NULL };
	struct filter *filter = &reading->filter;
	GString *typed = reading->typed_filters;
	const struct option_spec shared[] = {
		{ "output", 'o', "FILE", "write to FILE; compressed if it ends in .gz", option_text,
		  &reading->output_path },
		{ "raw", 0, NULL, "leave the probes' own cost in the times", option_flag,
		  &reading->raw },
		{ "command-line", 0, NULL,
		  "show the program's arguments in pages, pictures and exports", option_flag,
		  &reading->shows_arguments },
		{ "names", 0, "FORM", "short, the default, shortens names of over 80 characters",
		  option_choice, &reading->shows_whole_names, name_forms },
		{ "idle", 0, NULL, "keep the waiting of threads that only wait", option_flag,
		  &reading->shows_idle },
		{ "no-pager", 0, NULL, "do not page the output on a terminal", option_flag,
		  &reading->skips_pager },
		{ "inside", 0, "GLOB,...", "keep only these functions and their callees",
		  take_globs, &filter->inside, .echo = typed },
		{ "not-inside", 0, "GLOB,...",
		  "charge these functions and their callees to the callers", take_globs,
		  &filter->not_inside, .echo = typed },
		{ "caption", 0, "GLOB,...",
		  "keep only calls with such a caption, and their callees", take_globs,
		  &filter->captions, .echo = typed },
		{ "flow", 0, "ID,...", "keep only the calls of these requests, and their callees",
		  take_flows, &filter->flows, .echo = typed },
		{ "hide", 0, "GLOB,...", "charge these functions to their callers; callees stay",
		  take_globs, &filter->hidden, .echo = typed },
		{ "hide-file", 0, "GLOB,...",
		  "the same for the functions of these files or folders", take_globs,
		  &filter->hidden_files, .echo = typed },
		{ "hide-system", 0, NULL, "the same for libraries and code from system headers",
		  option_flag, &filter->hide_system, .echo = typed },
		{ "depth", 0, "N", "keep only the outermost N levels of calls", option_count,
		  &filter->depth, .least = 1, .most = TRACE_MAX_DEPTH, .echo = typed },
		{ "min-duration", 0, "TIME", "keep only calls at least this long, as in 50us",
		  take_duration, &filter->min_duration_ns, .echo = typed },
		{ "group", 0, "GLOB,...", "keep only the functions in these groups", take_globs,
		  &filter->groups, .echo = typed },
		{ "no-library-calls", 0, NULL, "charge calls of libraries to their callers",
		  option_flag, &filter->hide_library },
		{ "pid", 0, "N,...", "keep only these processes", take_ids, &filter->pids,
		  .echo = typed },
		{ "tid", 0, "N,...", "keep only these threads", take_ids, &filter->tids,
		  .echo = typed },
		{ "range", 0, "A~B", "keep only this period, as in 1s~1.5s", take_range, filter,
		  .echo = typed },
		{ 0 },
	};

	return options_parse(syntax, shared, argc, argv);
}

static char unfinished_output[PATH_MAX];

static void remove_output_and_die(int signal_number)
{
	unlink(unfinished_output);
	signal(signal_number, SIG_DFL);
	raise(signal_number);
}

static void remove_when_interrupted(const char *path)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGTERM };

	g_strlcpy(unfinished_output, path, sizeof unfinished_output);
	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
		if (signal(signals[i], remove_output_and_die) == SIG_IGN)
			signal(signals[i], SIG_IGN);
}

static void renew_run(struct reading *reading)
{
	run_free(reading->run);
	reading->run = run_new();
	if (!reading->run)
		g_error("out of memory");
	reading->run->raw = reading->raw;
	reading->run->shows_arguments = reading->shows_arguments;
	reading->run->shows_whole_names = reading->shows_whole_names;
	reading->run->shows_idle = reading->shows_idle || filter_selects(&reading->filter);
	if (reading->typed_filters->len)
		reading->run->reading_filters = reading->typed_filters->str;
}

static int open_output(struct reading *reading)
{
	const char *path = reading->output_path;
	g_autofree char *folder = path ? g_path_get_dirname(path) : NULL;

	if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
	    folder_kind(folder) != FOLDER_PLAIN)
		return error_set(&reading->error, 0,
				 "'%s' lies in a trace, and is not replaced; choose another -o",
				 path);
	signal(SIGXFSZ, SIG_IGN); /* the write fails instead, and we say why */
	reading->output = output_open(path, &reading->error);
	if (!reading->output)
		return -1;
	if (!path && !reading->skips_pager)
		output_page(reading->output);
	if (output_temporary_path(reading->output))
		remove_when_interrupted(output_temporary_path(reading->output));
	reading->out = output_stream(reading->output);
	return 0;
}

/* Explains a mistake that gprof's users make: naming the program or a file, instead of a trace. */
static int refuse_files(struct reading *reading)
{
	for (const char *const *path = reading->paths; *path; path++) {
		if (!g_file_test(*path, G_FILE_TEST_IS_REGULAR))
			continue;
		if (!g_file_test(*path, G_FILE_TEST_IS_EXECUTABLE))
			return error_set(&reading->error, 0,
					 "'%s' is a file; a trace is a directory that 'ctrace "
					 "record' or LTTng has made",
					 *path);
		return error_set(&reading->error, 0,
				 "'%s' is a program, not a trace; type 'ctrace record %s%s', then "
				 "'ctrace %s' without its name",
				 *path, strchr(*path, '/') ? "" : "./", *path, reading->command);
	}
	return 0;
}

static int read_unfiltered(void *context, struct consumer *consumer)
{
	struct reading *reading = context;
	struct run *run = run_new();

	if (!run)
		g_error("out of memory");
	run->raw = reading->raw;
	progress_begin(run, reading->output);

	int result = traces_read(run, reading->paths, NULL, consumer, &reading->error);

	progress_end();
	run_free(run);
	return result;
}

static int choose_calls(struct reading *reading, const struct consumer *consumer)
{
	struct filter *filter = &reading->filter;

	if (filter->chosen || !(filter->captions || filter->flows))
		return 0;
	filter->chosen = chosen_calls_new(filter->captions, filter->flows, consumer);
	if (read_unfiltered(reading, chosen_calls_consumer(filter->chosen)) < 0)
		return -1;
	return chosen_calls_require(filter->chosen, &reading->error);
}

int reading_read(struct reading *reading, struct consumer *consumer)
{
	if (reading->run->trace_count)
		renew_run(reading);
	if (refuse_files(reading) < 0 || choose_calls(reading, consumer) < 0)
		return -1;
	short_names_attach(reading->run, consumer);
	progress_begin(reading->run, reading->output);

	struct consumer *filtering =
		filter_keeps_all(&reading->filter) ? NULL : filter_open(&reading->filter, consumer);
	struct prepass heap = heap_prepass();
	int result = traces_read(reading->run, reading->paths, (struct prepass *[]){ &heap, NULL },
				 filtering ?: consumer, &reading->error);

	progress_end();
	if (filtering && result == 0)
		result = filter_finish(filtering, reading->run, &reading->error);
	if (filtering)
		filter_close(filtering);
	return result;
}

struct run *reading_take_run(struct reading *reading)
{
	struct run *run = g_steal_pointer(&reading->run);

	g_clear_pointer(&reading->filter.chosen, chosen_calls_free);
	renew_run(reading);
	return run;
}

int reading_require_file(struct reading *reading, const char *ending)
{
	if (reading->output_path || !output_is_terminal(reading->output))
		return 0;
	return error_set(&reading->error, 0, "%s writes a file for a browser; give it -o app.%s",
			 reading->command, ending);
}

int reading_find_holders(struct reading *reading, const GPtrArray *waits)
{
	return lock_holders_find(waits, read_unfiltered, reading);
}

int reading_write(struct reading *reading, void *format_job)
{
	struct format_job *job = format_job;

	job->out = reading->out;
	job->run = reading->run;

	int result = format_open(job, &reading->error);

	if (result == 0)
		result = reading_read(reading, job->consumer);
	if (result == 0)
		result = job->format->finish(job, &reading->error);
	format_close(job);
	return result;
}

static int perform(struct reading *reading, int (*action)(struct reading *, void *), void *request)
{
	if (open_output(reading) < 0)
		return -1;
	renew_run(reading);

	int result = action(reading, request);

	if (result == 0)
		result = output_commit(reading->output, &reading->error);
	else
		output_discard(reading->output);
	/* Missing calls may be why a filter matched nothing. */
	if (result == 0 || reading->run->calls)
		call_status_print_warnings(stderr, reading->run);
	run_free(reading->run);
	return result;
}

int reading_run(const struct syntax *syntax, int argc, char **argv,
		int (*action)(struct reading *reading, void *request), void *request)
{
	g_autoptr(GString) typed_filters = g_string_new("");
	struct reading reading = { .command = argv[0], .typed_filters = typed_filters };
	int status = parse_options(&reading, syntax, argc, argv);

	if (status == OPTIONS_PARSED) {
		reading.paths =
			optind < argc ? (const char *const *)argv + optind : reading_default_paths;
		status = perform(&reading, action, request) == 0 ? 0 : command_fail(&reading.error);
	}
	filter_clear(&reading.filter);
	return status;
}
