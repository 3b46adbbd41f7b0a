#include "cli/reading.h"

#include <getopt.h>
#include <signal.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/progress.h"
#include "common/base/quantity.h"
#include "converters/readers/ctf/recording.h"
#include "converters/readers/traces.h"
#include "converters/writers/calls/call_status.h"

enum {
	RAW = OPTION_LONG_ONLY,
	COMMAND_LINE,
	INSIDE,
	NOT_INSIDE,
	DEPTH,
	MIN_DURATION,
	GROUP,
	PID,
	TID,
	RANGE,
};

static const struct option_spec shared_options[] = {
	{ "output", 'o', "FILE", "write to FILE; compressed if it ends in .gz" },
	{ "raw", RAW, NULL, "leave the probes' own cost in the times" },
	{ "command-line", COMMAND_LINE, NULL,
	  "name the program with its arguments in pages, pictures and exports" },
	{ "inside", INSIDE, "GLOB,...", "only these functions and their callees" },
	{ "not-inside", NOT_INSIDE, "GLOB,...", "neither these functions nor their callees" },
	{ "depth", DEPTH, "N", "only the outermost N levels of calls" },
	{ "min-duration", MIN_DURATION, "TIME", "only calls that last this long, as in 50us" },
	{ "group", GROUP, "GLOB,...", "only the functions in these groups" },
	{ "pid", PID, "N,...", "only these processes" },
	{ "tid", TID, "N,...", "only these threads" },
	{ "range", RANGE, "A~B", "only this stretch of the recording, as in 1s~1.5s" },
	{ 0 },
};

static int add_ids(GArray **ids, const char *list, struct error *error)
{
	g_autoptr(GPtrArray) words = NULL;

	globs_add(&words, list);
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

static int take_shared(void *settings, int key, const char *value, struct error *error)
{
	struct reading *reading = settings;
	struct filter *filter = &reading->filter;
	uint64_t depth;

	if (key >= INSIDE)
		options_append(reading->typed_filters, shared_options, key, value);
	switch (key) {
	case COMMAND_LINE:
		reading->shows_arguments = true;
		return 0;
	case 'o':
		reading->output_path = value;
		return 0;
	case RAW:
		reading->raw = true;
		return 0;
	case INSIDE:
		globs_add(&filter->inside, value);
		return 0;
	case NOT_INSIDE:
		globs_add(&filter->not_inside, value);
		return 0;
	case GROUP:
		globs_add(&filter->groups, value);
		return 0;
	case DEPTH:
		if (parse_count(value, 1, TRACE_MAX_DEPTH, &depth, error) < 0)
			return -1;
		filter->depth = depth;
		return 0;
	case MIN_DURATION:
		return parse_duration(value, &filter->min_duration_ns, error);
	case PID:
		return add_ids(&filter->pids, value, error);
	case TID:
		return add_ids(&filter->tids, value, error);
	default:
		filter->has_range = true;
		return parse_range(value, &filter->range_begin_ns, &filter->range_end_ns, error);
	}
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
	if (reading->typed_filters->len)
		reading->run->reading_filters = reading->typed_filters->str;
}

static int refuse_output_in_trace(const char *path, struct error *error)
{
	g_autofree char *folder = path ? g_path_get_dirname(path) : NULL;

	if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
	    folder_kind(folder) == FOLDER_PLAIN)
		return 0;
	return error_set(error, 0, "'%s' lies in a trace, and is not replaced; choose another -o",
			 path);
}

int reading_begin(struct reading *reading, const struct syntax *syntax, int argc, char **argv)
{
	static const char *const default_paths[] = { DEFAULT_TRACE, NULL };
	struct option_group shared = { shared_options, take_shared, reading };

	*reading = (struct reading){ .command = argv[0], .typed_filters = g_string_new("") };

	int status = options_parse(syntax, &shared, argc, argv);

	if (status != OPTIONS_PARSED) {
		filter_clear(&reading->filter);
		g_string_free(reading->typed_filters, TRUE);
		return status;
	}
	reading->paths = optind < argc ? (const char *const *)argv + optind : default_paths;
	signal(SIGXFSZ, SIG_IGN); /* the write fails instead, and we say why */
	if (refuse_output_in_trace(reading->output_path, &reading->error) < 0)
		return reading_end(reading, -1);
	reading->output = output_open(reading->output_path, &reading->error);
	if (!reading->output)
		return reading_end(reading, -1);
	if (output_temporary_path(reading->output))
		remove_when_interrupted(output_temporary_path(reading->output));
	reading->out = output_stream(reading->output);
	renew_run(reading);
	return OPTIONS_PARSED;
}

/* gprof's users name their program, and its gmon.out. */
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

int reading_read(struct reading *reading, struct consumer *consumer)
{
	if (reading->run->trace_count)
		renew_run(reading);
	if (refuse_files(reading) < 0)
		return -1;
	progress_begin(reading->run, reading->output);

	struct consumer *filtering =
		filter_keeps_all(&reading->filter) ? NULL : filter_open(&reading->filter, consumer);
	struct prepass leaks = leak_prepass();
	int result = traces_read(reading->run, reading->paths, (struct prepass *[]){ &leaks, NULL },
				 filtering ?: consumer, &reading->error);

	progress_end();
	if (filtering && result == 0)
		result = filter_finish(filtering, reading->run, &reading->error);
	if (filtering)
		filter_close(filtering);
	return result;
}

int reading_write(struct reading *reading, struct format_job *job)
{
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

int reading_end(struct reading *reading, int result)
{
	if (result == 0)
		result = output_commit(reading->output, &reading->error);
	else if (reading->output)
		output_discard(reading->output);
	/* Missing calls may be why a filter matched nothing. */
	if (reading->run && (result == 0 || reading->run->calls))
		call_status_print_warnings(stderr, reading->run);
	run_free(reading->run);
	filter_clear(&reading->filter);
	g_string_free(reading->typed_filters, TRUE);
	return result == 0 ? 0 : command_fail(&reading->error);
}
