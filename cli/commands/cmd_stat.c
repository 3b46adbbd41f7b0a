#include "cli/reading.h"
#include "cli/record/usage.h"
#include "cli/record/usage_meter.h"
#include "common/base/quantity.h"
#include "common/base/units.h"
#include "converters/analysis/cpu/target_cores.h"
#include "converters/writers/stat/stat_report.h"

#define LEAST_K 0.001
#define MOST_K 1000

struct stat_request {
	int wants_json;
	bool lists_cores;
	bool has_k;
	struct target target;
};

static int take_core(const struct option_spec *option, const char *name, struct error *error)
{
	struct stat_request *request = option->target;

	request->lists_cores = g_ascii_strcasecmp(name, "list") == 0;
	if (request->lists_cores)
		return 0;

	const struct core *core = core_find(name, error);

	if (!core)
		return -1;
	request->target.core = core->name;
	request->target.k = core->k;
	return 0;
}

static int take_k(const struct option_spec *option, const char *text, struct error *error)
{
	struct stat_request *request = option->target;
	char *end;
	double k = g_ascii_strtod(text, &end);

	if (*end || !(k >= LEAST_K && k <= MOST_K))
		return error_set(error, 0, "'%s' is not a number of DMIPS/MHz, such as 1.25", text);
	request->has_k = true;
	request->target.k = k;
	return 0;
}

static int take_budget(const struct option_spec *option, const char *value, struct error *error)
{
	uint64_t *budget_ns = option->target;

	if (parse_duration(value, budget_ns, error) < 0)
		return -1;
	return *budget_ns ? 0 : error_set(error, 0, "the time must be more than 0");
}

static enum scope scope_of(const struct filter *filter, const struct run *run)
{
	if (filter->inside || filter->groups || filter->min_duration_ns || run->filtered)
		return SCOPE_CALLS;
	if (filter->pids || filter->tids || filter->has_range || run_has_stretches(run))
		return run->sampled ? SCOPE_CALLS : SCOPE_STRETCH;
	return SCOPE_RUN;
}

/*
 * Under --last, a busy thread keeps a shorter period than a quiet one, which would make it seem
 * slow. So the trace is read again, from the time at which all threads have their calls.
 */
static int reread_complete_period(struct reading *reading, struct workload **workload)
{
	uint64_t since_ns = workload_complete_since_ns(*workload);
	struct filter *filter = &reading->filter;

	if (!since_ns || reading->run->complete || reading->run->trace_count > 1 ||
	    filter->has_range || scope_of(filter, reading->run) == SCOPE_CALLS)
		return 0;
	filter->has_range = true;
	filter->range_begin_ns = since_ns;
	filter->range_end_ns = UINT64_MAX;
	workload_free(*workload);
	*workload = workload_new();

	int result = reading_read(reading, &(*workload)->consumer);

	filter->has_range = false;
	run_warn(reading->run,
		 "calls are counted from %s on, because --last dropped earlier calls of some "
		 "threads",
		 units_duration(since_ns).text);
	return result;
}

static bool was_recorded_here(const struct run *run)
{
	for (uint32_t i = 0; i < run->process_count; i++)
		if (strcmp(run->processes[i]->host, g_get_host_name()) != 0)
			return false;
	return true;
}

static int write_stat(struct reading *reading, const struct stat_request *request)
{
	struct workload *workload = workload_new();
	int result = reading_read(reading, &workload->consumer);

	if (result == 0)
		result = reread_complete_period(reading, &workload);
	if (reading->filter.not_inside || reading->filter.depth)
		run_warn(reading->run, "--not-inside and --depth change no total: the time of a "
				       "call that is left out goes to its caller");
	if (result == 0) {
		struct stat_subject subject = { reading->run, usage_of_run(reading->run),
						scope_of(&reading->filter, reading->run),
						workload_total(workload, reading->run),
						request->target };

		if (!subject.usage.clock_hz && was_recorded_here(reading->run))
			subject.usage.clock_hz = clock_rate_measure();
		(request->wants_json ? stat_write_json : stat_write_text)(reading->out, &subject,
									  workload);
	}
	workload_free(workload);
	return result;
}

static int run_stat(struct reading *reading, void *data)
{
	const struct stat_request *request = data;

	if (request->has_k && request->target.core)
		return error_set(&reading->error, 0, "--core and --k both set k; give one");
	if (!request->lists_cores)
		return write_stat(reading, request);
	(request->wants_json ? cores_write_json : cores_write_text)(reading->out);
	return 0;
}

static int run(int argc, char **argv)
{
	struct stat_request request = { .target.k = DEFAULT_K };
	const struct option_spec options[] = {
		{ "core", 0, "NAME",
		  "estimate the clock rate that this core needs, as in cortex-m4; 'list' lists the "
		  "cores",
		  take_core, &request },
		{ "k", 0, "NUMBER", "the same for a core with this many DMIPS/MHz (default: 1.5)",
		  take_k, &request },
		{ "budget", 0, "TIME", "estimate the clock rate that does the work in this time",
		  take_budget, &request.target.budget_ns },
		reading_format_option(&request.wants_json),
		{ 0 },
	};
	const struct syntax syntax = {
		.operands = "[TRACE...]",
		.description = "Shows CPU use, instructions, CPI and MIPS for the run and each "
			       "thread, or with\n"
			       "--inside for a function. Estimates the clock rate that another "
			       "core would need.\n"
			       "After 'record --memory', also shows the heap's peak.\n",
		.example = "  ctrace stat --inside filter_block --core cortex-m4 --budget 1s\n",
		.options = options,
	};

	return reading_run(&syntax, argc, argv, run_stat, &request);
}

const struct command command_stat = { "show CPU use, MIPS and the clock rate that a core needs",
				      run };
