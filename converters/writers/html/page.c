/* The markup is in assets/page.html; the data is the PageData of assets/page.js. */
#include "converters/writers/html/page.h"

#include "common/base/text.h"
#include "converters/writers/calls/call_status.h"
#include "converters/writers/flame/flame.h"
#include "converters/writers/labels.h"
#include "converters/writers/slowest/slowest_report.h"
#include "converters/writers/time_shares.h"

extern const char embedded_page_html[], embedded_page_css[], embedded_flame_css[],
	embedded_common_js[], embedded_flame_js[], embedded_flame_controls_js[],
	embedded_page_table_js[], embedded_page_detail_js[], embedded_page_js[];

enum {
	BUCKETS_PER_BAR = 1 << (HISTOGRAM_BITS - 2), /* four bars to each doubling */
	MOST_BARS = 256,
	FRAMES_IN_ALL = 100000,
	/* Single calls take most of the page's bytes, so only the heaviest functions list any. */
	FUNCTIONS_WITH_CALLS = 2000,
};

static void write_durations(struct json *json, const struct histogram *durations)
{
	uint64_t bars[MOST_BARS] = { 0 };
	struct histogram_bin bin;
	uint32_t first = histogram_bucket(durations->min) / BUCKETS_PER_BAR;
	uint32_t last = histogram_bucket(durations->max) / BUCKETS_PER_BAR;

	for (uint32_t i = 0; histogram_bin(durations, i, &bin); i++)
		bars[histogram_bucket(bin.value) / BUCKETS_PER_BAR] += bin.count;
	json_unsigned(json, "min", durations->min);
	json_unsigned(json, "median", histogram_percentile(durations, 50));
	json_unsigned(json, "p99", histogram_percentile(durations, 99));
	json_unsigned(json, "max", durations->max);
	json_begin_array(json, "bars");
	for (uint32_t bar = first; bar <= last; bar++) {
		if (!bars[bar])
			continue;
		json_begin_array(json, NULL);
		json_unsigned(json, NULL, bar - first);
		json_unsigned(json, NULL, histogram_bucket_start(bar * BUCKETS_PER_BAR));
		json_unsigned(json, NULL, histogram_bucket_start((bar + 1) * BUCKETS_PER_BAR));
		json_unsigned(json, NULL, bars[bar]);
		json_end_array(json);
	}
	json_end_array(json);
}

static void write_function(struct json *json, const struct overview *overview,
			   const struct row *row, GHashTable *group_hues)
{
	const struct function *function = row->function;
	const struct longest_calls *longest = &row->longest;

	json_line(json);
	json_begin_object(json, NULL);
	json_unsigned(json, "id", function->index);
	json_text(json, "name", row->label);
	if (strcmp(row->label, row->name) != 0)
		json_text(json, "wholeName", row->name);
	json_text(json, "file", function->file);
	json_unsigned(json, "line", function->line);
	json_text(json, "groups", function->groups);
	json_text(json, "colour", flame_function_colour(group_hues, function).text);
	json_bool(json, "highlight", function->flags & FUNCTION_HIGHLIGHT);
	if (row_doubt(row))
		json_text(json, "uncertain", label_doubts[row_doubt(row)]);
	json_unsigned(json, "calls", row->calls);
	json_bool(json, "estimated", row->calls_estimated);
	if (function->callers_estimated)
		json_bool(json, "callersEstimated", true);
	if (row->has_untimed && !overview->run->sampled)
		json_unsigned(json, "timedCalls", row_timed_calls(row));
	json_unsigned(json, "self", row->self_ns);
	json_unsigned(json, "total", row->total_ns);
	json_begin_object(json, "own");
	FOR_EACH_CHARGED_MEASURE (measure, overview->run->measures)
		json_signed(json, measure_specs[measure].name, row->amounts[measure]);
	json_end_object(json);
	if (row->durations.count)
		write_durations(json, &row->durations);
	json_begin_array(json, "longest");
	for (guint i = 0; row->index < FUNCTIONS_WITH_CALLS && i < longest->count; i++) {
		json_begin_object(json, NULL);
		kept_call_json(json, &longest->calls[i], true);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}

static int compare_totals(const void *left, const void *right, void *unused)
{
	uint64_t a = (*(const struct row *const *)left)->total_ns;
	uint64_t b = (*(const struct row *const *)right)->total_ns;

	(void)unused;
	return (a < b) - (a > b);
}

static void write_profile(struct json *json, const struct overview *overview)
{
	struct profile *profile = overview->profile;
	g_autoptr(GHashTable) group_hues = flame_group_hues(overview->run);

	profile_sort(profile, compare_totals, NULL);
	json_unsigned(json, "total", profile->total_ns);
	json_begin_array(json, "functions");
	for (guint i = 0; i < profile->rows->len; i++) {
		const struct row *row = profile->rows->pdata[i];

		if (row->calls || row->total_ns || row->longest.count)
			write_function(json, overview, row, group_hues);
	}
	json_end_array(json);
	json_begin_array(json, "arcs");
	for (guint i = 0; i < profile->arcs->len; i++) {
		const struct arc *arc = profile->arcs->pdata[i];

		if (!arc->caller)
			continue;
		json_line(json);
		json_begin_array(json, NULL);
		json_unsigned(json, NULL, arc->caller->function->index);
		json_unsigned(json, NULL, arc->callee->function->index);
		json_unsigned(json, NULL, arc->calls);
		json_unsigned(json, NULL, arc->total_ns);
		json_end_array(json);
	}
	json_end_array(json);
}

static void write_groups(struct json *json, const struct overview *overview)
{
	g_autoptr(GArray) groups = overview_groups(overview);

	json_bool(json, "lostPaths", overview->tree->flattened || overview->tree->pruned);
	json_begin_array(json, "groups");
	for (guint i = 0; i < groups->len; i++) {
		const struct overview_group *group =
			&g_array_index(groups, struct overview_group, i);

		json_begin_object(json, NULL);
		json_text(json, "name", group->name);
		json_unsigned(json, "calls", group->calls);
		json_bool(json, "estimated", group->calls_estimated);
		json_unsigned(json, "self", group->self_ns);
		json_unsigned(json, "total", group->total_ns);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_flames(struct json *json, const struct overview *overview)
{
	unsigned measures = overview->run->measures;

	json_begin_array(json, "flames");
	for (uint32_t measure = 0; measure < MEASURE_COUNT; measure++) {
		if (!(measures & 1U << measure))
			continue;

		struct flame_options options = { .inverted = true,
						 .calls_column = MEASURE_CALLS,
						 .weight_column = measure };
		struct flame *flame = flame_new(overview->tree, overview->run, &options);

		flame_limit(flame, FRAMES_IN_ALL / __builtin_popcount(measures));
		flame_write_json(json, NULL, flame);
		flame_free(flame);
	}
	json_end_array(json);
}

static void write_fact(struct json *json, const char *name, const char *value)
{
	json_begin_array(json, NULL);
	json_text(json, NULL, name);
	json_text(json, NULL, value);
	json_end_array(json);
}

static void write_facts(struct json *json, const struct run *run)
{
	char death[STATUS_DEATH_BYTES];

	json_begin_array(json, "facts");
	write_fact(json, "Elapsed", units_duration(run->wall_ns).text);
	if (run->has_cpu_times) {
		write_fact(json, "User CPU", units_duration(run->utime_ns).text);
		write_fact(json, "System CPU", units_duration(run->stime_ns).text);
	}
	write_fact(json, "Calls recorded", units_count(run->calls).text);
	if (run->counted_calls) {
		write_fact(json, "Only counted", units_count(run->counted_calls).text);
		write_fact(json, "Samples", units_count(run->samples).text);
	}
	write_fact(json, "Probes' cost", units_duration(run->probe_ns).text);
	if (run->measures & 1U << MEASURE_ALLOCATED)
		write_fact(json, "Allocated", units_bytes(run->allocated.bytes).text);
	if (run->measures & 1U << MEASURE_ALLOCATIONS)
		write_fact(json, "Allocations", units_count(run->allocated.blocks).text);
	if (run->measures & 1U << MEASURE_PEAK)
		write_fact(json, run->process_count > 1 ? "Sum of heaps' peaks" : "Peak heap",
			   units_bytes(run->peak.bytes).text);
	if (run->measures & 1U << MEASURE_LEAKED)
		write_fact(json, "Never freed", units_bytes(run->leaked.bytes).text);
	write_fact(json, "Threads", units_count(run_real_thread_count(run)).text);
	if (run->process_count > 1)
		write_fact(json, "Processes", units_count(run->process_count).text);
	if (run->trace_count > 1)
		write_fact(json, "Traces", units_count(run->trace_count).text);
	for (uint32_t i = 0; i < run->process_count; i++) {
		if (call_status_death(run->processes[i], death)) {
			write_fact(json, run->processes[i]->program, death);
			break;
		}
	}
	json_end_array(json);
}

static void write_notes(struct json *json, const struct overview *overview)
{
	g_auto(GStrv) advice =
		time_shares_of_paths(overview->tree, overview->run, MEASURE_CALLS, MEASURE_TIME);

	if (overview->run->filter_note)
		json_text(json, "filterNote", overview->run->filter_note);
	json_begin_array(json, "notes");
	if (overview->run->idle_note)
		json_text(json, NULL, overview->run->idle_note);
	for (char **line = advice; *line; line++)
		json_text(json, NULL, *line);
	json_end_array(json);
}

static void write_data(FILE *out, const struct overview *overview)
{
	g_autofree struct json *json = g_new(struct json, 1);

	json_open(json, out);
	json->in_markup = true;
	json_begin_object(json, NULL);
	json_text(json, "times", label_measure(overview->run, MEASURE_TIME));
	json_bool(json, "sampled", overview->run->sampled);
	json_bool(json, "keepsCalls", overview->run->kept_options);
	call_status_json_run(json, overview->run);
	write_notes(json, overview);
	write_facts(json, overview->run);
	write_profile(json, overview);
	write_groups(json, overview);
	write_flames(json, overview);
	json_end_object(json);
	json_close(json);
}

void page_write(FILE *out, const struct overview *overview, const char *title)
{
	g_autofree char *program = label_title(overview->run, overview->run->shows_arguments);

	fputs("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src "
	      "data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	      "<link rel=\"icon\" href=\"data:,\">\n<title>",
	      out);
	text_write(out, title ? title : program, TEXT_XML);
	fprintf(out, "</title>\n<style>\n%s%s</style>\n%s", embedded_flame_css, embedded_page_css,
		embedded_page_html);
	fputs("<script id=\"data\" type=\"application/json\">", out);
	write_data(out, overview);
	fprintf(out, "</script>\n<script>\n%s%s%s%s%s%s</script>\n</html>\n", embedded_common_js,
		embedded_flame_js, embedded_flame_controls_js, embedded_page_table_js,
		embedded_page_detail_js, embedded_page_js);
}
