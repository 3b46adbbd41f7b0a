#include "cli/reading.h"
#include "cli/sides.h"
#include "converters/writers/html/page.h"

struct html_request {
	const char *title;
	bool with_source;
	uint64_t max_calls;
	struct sides sides;
};

/* What the readings make. Each has a run of its own. */
struct gathered {
	struct comparison *comparison;
	struct run *comparison_run;
	struct overview *overview;
	struct timeline_plan *kept_plan;
	struct tracks *tracks;
	struct run *tracks_run;
};

/* Leaves the new traces in reading.paths, since the rest of the page is about them. */
static int compare(struct reading *reading, const struct sides *sides, struct gathered *gathered)
{
	uint32_t counts[SIDE_COUNT];

	sides_count(sides, reading->paths, counts);
	if (!counts[SIDE_OLD] || !counts[SIDE_NEW])
		return error_set(&reading->error, 0,
				 "--vs needs traces on both sides: OLD... --vs NEW...");
	sides_warn_of_backups(reading->paths, counts, reading->run);
	run_gather_idle(reading->run, MEASURE_TIME);
	gathered->comparison = comparison_new(counts[SIDE_OLD], counts[SIDE_NEW], MEASURE_TIME,
					      NULL, FLAME_MAX_DEPTH);
	if (reading_read(reading, &gathered->comparison->fanout.consumer) < 0 ||
	    comparison_finish(gathered->comparison, reading->run, &reading->error) < 0)
		return -1;
	gathered->comparison_run = reading_take_run(reading);
	reading->paths += counts[SIDE_OLD];
	return 0;
}

/* A trace that grows must not give the timeline more than the sums have. */
static void stop_where_sums_end(struct filter *filter, const struct run *run)
{
	for (uint32_t i = 0; i < run->trace_count; i++) {
		if (!run->traces[i]->even_until_ns)
			continue;
		filter->range_end_ns = MIN(filter->has_range ? filter->range_end_ns : UINT64_MAX,
					   run->wall_ns + 1);
		filter->has_range = true;
	}
}

static int read_tracks(struct reading *reading, uint64_t max_calls, struct gathered *gathered)
{
	const struct timeline_plan *plan = gathered->overview->plan;

	stop_where_sums_end(&reading->filter, gathered->overview->run);
	/* The first reading has seen only the sums. */
	if (gathered->overview->run->sampled) {
		plan = gathered->kept_plan = timeline_plan_new();
		gathered->kept_plan->consumer.takes_kept = true;
		if (reading_read(reading, &gathered->kept_plan->consumer) < 0)
			return -1;
		timeline_plan_finish(gathered->kept_plan, reading->run, max_calls);
		run_free(reading_take_run(reading));
	}
	gathered->tracks = tracks_new(plan, FLAME_MAX_DEPTH);
	reading->run->gathers_idle = true; /* so that waits are charged */
	if (reading_read(reading, &gathered->tracks->consumer) < 0)
		return -1;
	gathered->tracks_run = reading_take_run(reading);
	tracks_finish(gathered->tracks, gathered->tracks_run);

	g_autoptr(GPtrArray) waits = lock_profile_longest(gathered->tracks->locks, PAGE_LOCKS);

	return reading_find_holders(reading, waits);
}

static bool has_single_calls(const struct run *run)
{
	for (uint32_t i = 0; i < run->process_count; i++)
		if (!(run->processes[i]->mode & MODE_SUMMARY))
			return true;
	return run->kept_options;
}

static int gather(struct reading *reading, const struct html_request *request,
		  struct gathered *gathered)
{
	gathered->overview = overview_new(reading->run, FLAME_MAX_DEPTH, request->with_source);

	int result = reading_read(reading, &gathered->overview->fanout.consumer);

	overview_finish(gathered->overview, request->max_calls);
	for (uint32_t i = 0;
	     gathered->comparison_run && i < gathered->comparison_run->warning_count; i++)
		run_warn(reading->run, "%s", gathered->comparison_run->warnings[i]);
	if (result < 0 || !has_single_calls(reading->run))
		return result;

	struct run *run = reading_take_run(reading);

	result = read_tracks(reading, request->max_calls, gathered);
	run_free(reading->run);
	reading->run = run; /* it has the warnings */
	if (result == 0 || !run->sampled)
		return result;
	/* One of several traces may be a summary, or the filters may match no kept call. */
	g_clear_pointer(&gathered->tracks, tracks_free);
	run_warn(run, "the page has no timeline: %s", reading->error.message);
	return 0;
}

static void clear_gathered(struct gathered *gathered)
{
	g_clear_pointer(&gathered->tracks, tracks_free);
	g_clear_pointer(&gathered->kept_plan, timeline_plan_free);
	g_clear_pointer(&gathered->overview, overview_free);
	g_clear_pointer(&gathered->comparison, comparison_free);
	run_free(gathered->tracks_run);
	run_free(gathered->comparison_run);
}

static int write_page(struct reading *reading, void *data)
{
	const struct html_request *request = data;
	uint64_t range_end_ns = reading->filter.has_range ? reading->filter.range_end_ns : 0;
	struct gathered gathered = { 0 };
	int result = reading_require_file(reading, "html");

	if (result == 0 && request->sides.after_vs)
		result = compare(reading, &request->sides, &gathered);
	if (result == 0)
		result = gather(reading, request, &gathered);
	if (result == 0)
		page_write(reading->out,
			   &(struct page){ request->title, gathered.overview, gathered.tracks,
					   gathered.tracks_run, gathered.comparison,
					   gathered.comparison_run, reading->filter.range_begin_ns,
					   range_end_ns });
	clear_gathered(&gathered);
	return result;
}

static int run(int argc, char **argv)
{
	struct html_request request = { .max_calls = 200000, .sides = { argv } };
	const struct option_spec options[] = {
		{ "title", 0, "TEXT", "the heading (default: the program's name)", option_text,
		  &request.title },
		{ "source", 0, NULL, "put the source of the functions that ran in the page",
		  option_flag, &request.with_source },
		{ "max-calls", 0, "N",
		  "hold the N longest calls in the timeline (default: 200000; 0 holds all)",
		  option_count, &request.max_calls, .most = UINT32_MAX },
		sides_option(&request.sides),
		{ 0 },
	};
	const struct syntax syntax = {
		.operands = "[TRACE...] | OLD... --vs NEW...",
		.description = "Writes one page that works offline: a timeline, a flame graph, a "
			       "call tree,\n"
			       "functions, locks, and each function's slowest calls. With --vs it "
			       "compares runs.\n",
		.example = "  ctrace html --source -o app.html\n"
			   "  ctrace html before --vs after -o change.html\n",
		.options = options,
	};
	int status = reading_run(&syntax, argc, argv, write_page, &request);

	sides_clear(&request.sides);
	return status;
}

const struct command command_html = { "write one page with a timeline and all other views", run };
