#include "tests/unit/support/commands.h"

#include "converters/analysis/cpu/workload.h"
#include "converters/writers/diff/diff.h"
#include "converters/writers/flame/flame.h"
#include "converters/writers/flame/folded.h"
#include "converters/writers/html/page.h"
#include "converters/writers/info/info.h"
#include "converters/writers/slowest/slowest_report.h"
#include "tests/unit/support/synthetic.h"
#include "tests/unit/support/unit.h"
#include "tests/unit/support/written.h"

enum {
	SHALLOW = 6,   /* so that some paths are flattened */
	FEW_CALLS = 20 /* so that the page's timeline has gaps */
};

void command_read(const struct way *way, struct consumer *consumer)
{
	struct error error;

	CU_ASSERT(read_as_commands_do(way->run, way->paths, way->filter, consumer, &error) == 0);
}

void command_report(FILE *out, const struct way *way)
{
	struct profile *profile = profile_new(way->by);
	struct error error;

	command_read(way, &profile->consumer);
	profile_finish(profile, way->run);
	report_write(out, profile, way->run, &(struct report_options){ .format = way->format },
		     &error);
	profile_free(profile);
}

void command_folded(FILE *out, const struct way *way)
{
	struct path_tree *tree = path_tree_new(&PATH_COLUMN(MEASURE_TIME), 1, SHALLOW);

	command_read(way, &tree->consumer);
	path_tree_finish(tree, way->run);
	folded_write(out, tree, way->run);
	path_tree_free(tree);
}

void command_page(FILE *out, const struct way *way)
{
	struct overview *overview = overview_new(way->run, SHALLOW, false);
	struct way again = *way;

	command_read(way, &overview->fanout.consumer);
	overview_finish(overview, FEW_CALLS);

	struct tracks *tracks = tracks_new(overview->plan, SHALLOW);

	again.run = run_new();
	command_read(&again, &tracks->consumer);
	tracks_finish(tracks, again.run);
	page_write(out, &(struct page){
				.overview = overview, .tracks = tracks, .tracks_run = again.run });
	tracks_free(tracks);
	run_free(again.run);
	overview_free(overview);
}

void command_diff(FILE *out, const struct way *way)
{
	struct comparison *comparison = comparison_new(1, 1, MEASURE_TIME, NULL, SHALLOW);
	struct error error;

	command_read(way, &comparison->fanout.consumer);
	CU_ASSERT(comparison_finish(comparison, way->run, &error) == 0);
	if (way->format == REPORT_JSON)
		diff_write_json(out, comparison, way->run);
	else
		diff_write_table(out, comparison, way->run, &(struct diff_style){ 0 });
	comparison_free(comparison);
}

void command_slowest(FILE *out, const struct way *way)
{
	struct slowest *slowest = slowest_new("query", 9);

	command_read(way, &slowest->consumer);
	slowest_finish(slowest, way->run);
	if (way->format == REPORT_JSON)
		slowest_write_json(out, slowest, way->run);
	else
		slowest_write_text(out, slowest, way->run, false);
	slowest_free(slowest);
}

void command_standouts(FILE *out, const struct way *way)
{
	struct standouts *standouts = standouts_new();

	command_read(way, &standouts->consumer);
	standouts_finish(standouts, 9);
	if (way->format == REPORT_JSON)
		standouts_write_json(out, standouts, way->run, "");
	else
		standouts_write_text(out, standouts, way->run, "", false);
	standouts_free(standouts);
}

void command_info(FILE *out, const struct way *way)
{
	struct consumer *info = info_new();

	command_read(way, info);
	info_write(out, info, way->run);
	info_free(info);
}

void command_workload(FILE *out, const struct way *way)
{
	struct workload *workload = workload_new();

	command_read(way, &workload->consumer);
	for (guint i = 0; i < workload->threads->len; i++) {
		const struct thread_work *of = workload->threads->pdata[i];

		fprintf(out, "%u %ju %ju %ju %ju %ju\n", of->thread->index, of->begin_ns,
			of->end_ns, of->work.calls, of->work.time_ns,
			of->work.amounts[MEASURE_LEAKED]);
	}
	workload_free(workload);
}

void command_flame(FILE *out, const struct way *way)
{
	struct path_column columns[] = { PATH_COLUMN(MEASURE_CALLS), PATH_COLUMN(MEASURE_TIME) };
	struct path_tree *tree = path_tree_new(columns, G_N_ELEMENTS(columns), SHALLOW);

	command_read(way, &tree->consumer);
	path_tree_finish(tree, way->run);
	flame_write_svg(out, tree, way->run, &(struct flame_options){ .weight_column = 1 });
	path_tree_free(tree);
}

char *command_output(command *write, struct way way)
{
	FILE *out = written_open();

	way.run = run_new();
	way.run->raw = way.raw;
	way.run->min_shard_bytes = way.in_shards ? 1 : UINT64_MAX;
	write(out, &way);
	for (uint32_t i = 0; i < way.run->warning_count; i++)
		fputs(way.run->warnings[i], out);
	run_free(way.run);
	return written_close();
}
