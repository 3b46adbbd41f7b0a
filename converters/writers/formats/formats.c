#include "converters/writers/formats/formats.h"

#include <errno.h>

#include "common/base/quantity.h"
#include "converters/model/fanout.h"
#include "converters/writers/calls/call_writer.h"
#include "converters/writers/flame/folded.h"
#include "converters/writers/perfetto/perfetto.h"
#include "converters/writers/profiles/callgrind.h"
#include "converters/writers/profiles/pprof.h"
#include "converters/writers/report/holders.h"

static int parse_max_calls(struct format_settings *settings, const char *value, struct error *error)
{
	return parse_count(value, 0, UINT32_MAX, &settings->max_calls, error);
}

static int parse_weight(struct format_settings *settings, const char *value, struct error *error)
{
	int choice = parse_choice(value, measure_names(), error);

	settings->weight = choice;
	return MIN(choice, 0);
}

static int parse_brief(struct format_settings *settings, const char *value, struct error *error)
{
	int choice = parse_choice(value, (const char *[]){ "no", "yes", NULL }, error);

	settings->report.brief = choice;
	return MIN(choice, 0);
}

static int parse_report_format(struct format_settings *settings, const char *value,
			       struct error *error)
{
	int choice = parse_choice(value, report_format_names, error);

	settings->report.format = choice;
	return MIN(choice, 0);
}

const struct format_option format_options[FORMAT_OPTION_COUNT] = {
	[FORMAT_OPTION_MAX_CALLS] = { "max-calls", "N", "500000", parse_max_calls,
				      .help = "keep the N longest calls in trace-event, so that "
					      "viewers can open it; 0 keeps all",
				      .alternative = "--min-duration leaves short calls out of any "
						     "format" },
	[FORMAT_OPTION_WEIGHT] = { "weight", "MEASURE", "time", parse_weight, measure_names,
				   .help = "what the weights of folded stacks stand for; times are "
					   "in nanoseconds" },
	[FORMAT_OPTION_BRIEF] = { "brief", "yes", "no", .parse = parse_brief },
	[FORMAT_OPTION_REPORT_FORMAT] = { "format", "text|csv|json", "text",
					  .parse = parse_report_format },
};

/* Formats that list single calls. Each consumer is the first member of a call_writer. */

static struct consumer *taking_kept(struct call_writer *writer)
{
	struct consumer *consumer = (struct consumer *)writer;

	if (consumer)
		consumer->takes_kept = true;
	return consumer;
}

static struct consumer *open_trace_event(const struct format_job *job)
{
	return taking_kept(timeline_new(job->out, job->settings.max_calls));
}

static struct consumer *open_perfetto(const struct format_job *job)
{
	return taking_kept(perfetto_new(job->out));
}

static struct consumer *open_forp(const struct format_job *job)
{
	return taking_kept(forp_new(job->out));
}

static struct consumer *open_replay(const struct format_job *job)
{
	return taking_kept(replay_new(job->out, job->settings.colour));
}

static int finish_calls(const struct format_job *job, struct error *error)
{
	struct call_writer *writer = (struct call_writer *)job->consumer;
	int cause = writer->finish(writer, job->run);

	/* output_commit() reports a failed write, and knows that a closed pipe is no error. */
	if (!cause || ferror(job->out))
		return 0;
	return error_set(error, cause, "cannot hold the calls%s",
			 cause == ENOMEM ? "" : " in a temporary file (set TMPDIR)");
}

static void free_calls(struct consumer *consumer)
{
	((struct call_writer *)consumer)->free((struct call_writer *)consumer);
}

/* Formats that add up call paths. */

static void warn_of_estimates(struct run *run, enum measure measure)
{
	if (run->sampled && measure == MEASURE_TIME)
		run_warn(run, "these times are sampled, as the trace is a summary");
	else if (run->counted_calls && measure == MEASURE_CALLS)
		run_warn(run,
			 "counted calls are exact for each caller, but their division among "
			 "its paths is an estimate ('ctrace record --every-call' times them all)");
	else if (run->counted_calls)
		run_warn(run, "the times of counted calls are sampled ('ctrace record "
			      "--every-call' times them all)");
}

static struct consumer *open_folded(const struct format_job *job)
{
	return &path_tree_new(&PATH_COLUMN(job->settings.weight), 1, FOLDED_MAX_DEPTH)->consumer;
}

static int finish_folded(const struct format_job *job, struct error *error)
{
	struct path_tree *tree = (struct path_tree *)job->consumer;

	if (run_require_measure(job->run, job->settings.weight, error) < 0)
		return -1;
	path_tree_finish(tree, job->run);
	warn_of_estimates(job->run, job->settings.weight);
	folded_write(job->out, tree, job->run);
	return 0;
}

static struct consumer *open_flame(const struct format_job *job)
{
	struct path_column columns[] = { PATH_COLUMN(MEASURE_CALLS),
					 PATH_COLUMN(job->settings.weight) };

	run_gather_idle(job->run, job->settings.weight);
	return &path_tree_new(columns, G_N_ELEMENTS(columns), FLAME_MAX_DEPTH)->consumer;
}

static int finish_flame(const struct format_job *job, struct error *error)
{
	struct path_tree *tree = (struct path_tree *)job->consumer;
	struct flame_options options = job->settings.flame;

	if (run_require_measure(job->run, job->settings.weight, error) < 0)
		return -1;
	path_tree_finish(tree, job->run);
	options.calls_column = 0;
	options.weight_column = 1;
	flame_write_svg(job->out, tree, job->run, &options);
	return 0;
}

static void free_tree(struct consumer *consumer)
{
	path_tree_free((struct path_tree *)consumer);
}

/* Other tools' profiles, which have the lines of the calls. */

static struct consumer *open_pprof(const struct format_job *job)
{
	(void)job;
	return &site_tree_new(FOLDED_MAX_DEPTH)->consumer;
}

static int finish_pprof(const struct format_job *job, struct error *error)
{
	struct site_tree *tree = (struct site_tree *)job->consumer;

	(void)error;
	path_tree_finish(tree->paths, job->run);
	warn_of_estimates(job->run, MEASURE_TIME);
	warn_of_estimates(job->run, MEASURE_CALLS);
	pprof_write(job->out, tree, job->run);
	return 0;
}

static void free_site_tree(struct consumer *consumer)
{
	site_tree_free((struct site_tree *)consumer);
}

static struct consumer *open_callgrind(const struct format_job *job)
{
	(void)job;
	return &site_graph_new(NESTED_IN_FUNCTION)->consumer;
}

static int finish_callgrind(const struct format_job *job, struct error *error)
{
	struct site_graph *graph = (struct site_graph *)job->consumer;

	(void)error;
	site_graph_finish(graph);
	warn_of_estimates(job->run, MEASURE_TIME);
	callgrind_write(job->out, graph, job->run);
	return 0;
}

static void free_site_graph(struct consumer *consumer)
{
	site_graph_free((struct site_graph *)consumer);
}

/* The report, which adds up functions. */

static struct consumer *open_report(const struct format_job *job)
{
	const struct report_options *options = &job->settings.report;
	struct profile *profile = profile_new(options->by);

	if (options->format == REPORT_TEXT)
		run_gather_idle(job->run, MEASURE_TIME);
	/* gprof's tables have no durations of single calls. */
	profile->skips_durations = options->by == BY_FUNCTION && options->format == REPORT_TEXT &&
				   !report_has_spread(options);
	return &profile->consumer;
}

static int finish_report(const struct format_job *job, struct error *error)
{
	struct profile *profile = (struct profile *)job->consumer;

	profile_finish(profile, job->run);
	if (job->settings.report.with_unused && job->run->has_unlisted)
		run_warn(job->run, "-z may lack functions: those that were never called are "
				   "not listed through LTTng, or under a small --max-size");
	return report_write(job->out, profile, job->run, &job->settings.report, error);
}

static void free_profile(struct consumer *consumer)
{
	profile_free((struct profile *)consumer);
}

/* The report by a measure of the heap, which begins with the call paths that have most of it. */

enum {
	REPORT_BRANCH,
	PATHS_BRANCH
};

static struct consumer *open_holders(const struct format_job *job)
{
	struct fanout *both = g_new0(struct fanout, 1);

	both->branches[REPORT_BRANCH] = open_report(job);
	both->branches[PATHS_BRANCH] =
		&path_tree_new(&PATH_COLUMN(job->settings.report.sort_measure), 1, FOLDED_MAX_DEPTH)
			 ->consumer;
	fanout_init(both);
	return &both->consumer;
}

static int finish_holders(const struct format_job *job, struct error *error)
{
	struct consumer *const *branches = ((struct fanout *)job->consumer)->branches;
	struct path_tree *tree = (struct path_tree *)branches[PATHS_BRANCH];
	struct format_job report = *job;

	if (run_require_measure(job->run, job->settings.report.sort_measure, error) < 0)
		return -1;
	path_tree_finish(tree, job->run);
	holders_write(job->out, tree, job->run);
	report.consumer = branches[REPORT_BRANCH];
	return finish_report(&report, error);
}

static void free_holders(struct consumer *consumer)
{
	free_profile(((struct fanout *)consumer)->branches[REPORT_BRANCH]);
	free_tree(((struct fanout *)consumer)->branches[PATHS_BRANCH]);
	g_free(consumer);
}

const struct format formats[] = {
	{ "trace-event", "a timeline for Perfetto, Chrome's viewers and speedscope",
	  1 << FORMAT_OPTION_MAX_CALLS, ENCODING_TEXT, open_trace_event, finish_calls,
	  .free = free_calls },
	{ "perfetto", "a compact timeline for Perfetto, with every timed call", 0, ENCODING_BINARY,
	  open_perfetto, finish_calls, free_calls, .file_names = { "*.pftrace", "*.pftrace.gz" } },
	{ "pprof", "a profile for pprof, with every measure", 0, ENCODING_GZIP, open_pprof,
	  finish_pprof, free_site_tree, .file_names = { "*.pb.gz" } },
	{ "callgrind", "a profile for KCachegrind and callgrind_annotate", 0, ENCODING_TEXT,
	  open_callgrind, finish_callgrind, free_site_graph, .file_names = { "callgrind.out*" } },
	{ "folded", "folded stacks: a line for each call path", 1 << FORMAT_OPTION_WEIGHT,
	  ENCODING_TEXT, open_folded, finish_folded, .free = free_tree },
	{ "forp", "the JSON dump of the PHP profiler forp", 0, ENCODING_TEXT, open_forp,
	  finish_calls, .free = free_calls },
	{ "replay", NULL, 0, ENCODING_TEXT, open_replay, finish_calls, .free = free_calls },
	{ "flame", NULL, 1 << FORMAT_OPTION_WEIGHT, ENCODING_TEXT, open_flame, finish_flame,
	  .free = free_tree },
	{ "report", NULL, 1 << FORMAT_OPTION_BRIEF | 1 << FORMAT_OPTION_REPORT_FORMAT,
	  ENCODING_TEXT, open_report, finish_report, .free = free_profile },
	{ "holders", NULL, 0, ENCODING_TEXT, open_holders, finish_holders, .free = free_holders },
	{ 0 },
};

const struct format *format_named(const char *name)
{
	const struct format *format = formats;

	while (strcmp(format->name, name) != 0)
		format++;
	return format;
}

const struct format *format_for_path(const char *path)
{
	g_autofree char *base_name = g_path_get_basename(path ?: "");

	for (const struct format *format = formats; format->name; format++)
		for (const char *const *glob = format->file_names; *glob; glob++)
			if (g_pattern_match_simple(*glob, base_name))
				return format;
	return formats;
}

int format_prepare_output(const struct format *format, struct output *output, struct error *error)
{
	if (format->encoding != ENCODING_TEXT && output_is_terminal(output))
		return error_set(error, 0,
				 "the %s format is binary, and is not written to a terminal; write "
				 "it to a file such as app%s",
				 format->name, format->file_names[0] + strlen("*"));
	if (format->encoding == ENCODING_GZIP)
		output_compress(output);
	return 0;
}

struct format_job format_job_new(const struct format *format)
{
	struct format_job job = { .format = format };
	struct error unused;

	for (int id = 0; id < FORMAT_OPTION_COUNT; id++)
		format_options[id].parse(&job.settings, format_options[id].default_value, &unused);
	return job;
}

int format_open(struct format_job *job, struct error *error)
{
	job->consumer = job->format->open(job);
	return job->consumer ? 0 : error_set(error, 0, "out of memory");
}

void format_close(struct format_job *job)
{
	g_clear_pointer(&job->consumer, job->format->free);
}
