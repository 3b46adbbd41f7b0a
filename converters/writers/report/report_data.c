/* The report for programs and spreadsheets: JSON and CSV. */
#include <inttypes.h>

#include "common/base/json.h"
#include "common/base/text.h"
#include "converters/writers/calls/call_status.h"
#include "converters/writers/report/listing.h"

static listing list_rows(const struct report *report)
{
	const GPtrArray *rows = report->profile->rows;
	g_autofree bool *is_chosen = g_new(bool, rows->len + 1);

	for (guint i = 0; i < rows->len; i++)
		is_chosen[i] = report->in_flat[i] && report->in_graph[i];
	return listing_new(report, rows, is_chosen);
}

static void write_json_identity(struct json *json, const struct row *row)
{
	json_text(json, "name", row->name);
	json_text(json, "short_name", row->short_name);
	if (row->function) {
		g_auto(GStrv) groups = g_strsplit(row->function->groups, ",", 0);

		json_text(json, "file", row->function->file);
		json_unsigned(json, "line", row->function->line);
		call_status_json_kind(json, row->function);
		json_begin_array(json, "groups");
		for (char **group = groups; *group; group++)
			json_text(json, NULL, *group);
		json_end_array(json);
	}
	if (row->site)
		json_text(json, "function", row->site->function->name);
	if (row->site && *row->site->file) {
		json_text(json, "file", row->site->file);
		json_unsigned(json, "line", row->site->line);
	}
	if (row->thread) {
		json_text(json, "host", row->thread->process->host);
		json_unsigned(json, "pid", row->thread->process->pid);
		json_unsigned(json, "tid", row->thread->tid);
	}
}

static void write_json_row(struct json *json, const struct report *report, const listing *listed,
			   const struct row *row)
{
	json_line(json);
	json_begin_object(json, NULL);
	write_json_identity(json, row);
	if (row == listed->rest)
		json_unsigned(json, "rest", listed->rest_count);
	json_unsigned(json, "calls", row->calls);
	if (row->calls_estimated)
		json_bool(json, "calls_estimated", true);
	json_unsigned(json, "timed_calls", row_timed_calls(row));
	json_unsigned(json, "self_ns", row->self_ns);
	if (row != listed->rest)
		json_unsigned(json, "total_ns", row->total_ns);
	call_status_json_doubt(json, row_doubt(row));
	if (row->durations.count) {
		json_unsigned(json, "min_ns", row->durations.min);
		json_unsigned(json, "p50_ns", histogram_percentile(&row->durations, 50));
		json_unsigned(json, "p99_ns", histogram_percentile(&row->durations, 99));
		json_unsigned(json, "max_ns", row->durations.max);
	}
	FOR_EACH_CHARGED_MEASURE (measure, report->run->measures)
		json_signed(json, measure_specs[measure].key, row->amounts[measure]);
	json_end_object(json);
}

/* `places` has each listed row's place in the JSON array, from 1. */
static void write_json_arcs(struct json *json, const struct report *report, const uint32_t *places)
{
	json_line(json);
	json_begin_array(json, "arcs");
	for (guint i = 0; i < report->profile->arcs->len; i++) {
		const struct arc *arc = report->profile->arcs->pdata[i];

		if (!arc->caller || !places[arc->caller->index] || !places[arc->callee->index])
			continue;
		json_line(json);
		json_begin_object(json, NULL);
		json_unsigned(json, "caller", places[arc->caller->index] - 1);
		json_unsigned(json, "callee", places[arc->callee->index] - 1);
		json_unsigned(json, "calls", arc->calls);
		if (arc_is_estimated(arc))
			json_bool(json, "calls_estimated", true);
		json_unsigned(json, "total_ns", arc->total_ns);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_json_stretches(struct json *json, const struct run *run)
{
	json_begin_array(json, "stretches");
	for (uint32_t i = 0; i < run->trace_count; i++) {
		const struct trace *trace = run->traces[i];

		for (uint32_t at = 0; at < trace->stretch_count; at++) {
			json_begin_object(json, NULL);
			json_unsigned(json, "begin_ns", trace->stretches[at].begin_ns);
			json_unsigned(json, "end_ns", trace->stretches[at].end_ns);
			json_end_object(json);
		}
	}
	json_end_array(json);
}

static void write_json_run(struct json *json, const struct run *run)
{
	json_unsigned(json, "version", 1);
	json_unsigned(json, "wall_ns", run->wall_ns);
	if (run_has_stretches(run))
		write_json_stretches(json, run);
	if (run->has_cpu_times) {
		json_unsigned(json, "utime_ns", run->utime_ns);
		json_unsigned(json, "stime_ns", run->stime_ns);
	}
	json_unsigned(json, "probe_ns", run->probe_ns);
	json_unsigned(json, "lost_events", run->lost_events);
	call_status_json_figures(json, run);
}

void report_write_json(const struct report *report)
{
	g_auto(listing) listed = list_rows(report);
	g_autofree struct json *json = g_new(struct json, 1);
	uint32_t *places = g_new0(uint32_t, report->profile->rows->len);

	json_open(json, report->out);
	json_begin_object(json, NULL);
	write_json_run(json, report->run);
	json_text(json, "by", profile_by_names[report->profile->by]);
	json_line(json);
	json_begin_array(json, report->graph ? "functions" : "rows");
	for (guint i = 0; i < listed.rows->len; i++) {
		const struct row *row = listed.rows->pdata[i];

		write_json_row(json, report, &listed, row);
		if (row != listed.rest)
			places[row->index] = i + 1;
	}
	json_end_array(json);
	if (report->graph)
		write_json_arcs(json, report, places);
	json_end_object(json);
	json_close(json); /* the stream remembers a failure */
	g_free(places);
}

static const char *csv_identity_columns(enum profile_by by)
{
	switch (by) {
	case BY_FUNCTION:
		return "name,file,line,groups";
	case BY_LINE:
		return "name,function,file,line";
	case BY_THREAD:
		return "name,host,pid,tid";
	default:
		return "name";
	}
}

static void write_csv_text(FILE *out, const char *text)
{
	fputc(',', out);
	text_write(out, text, TEXT_CSV);
}

static void write_csv_identity(FILE *out, const struct row *row)
{
	text_write(out, row->name, TEXT_CSV);
	if (row->function) {
		write_csv_text(out, row->function->file);
		fprintf(out, ",%u", row->function->line);
		write_csv_text(out, row->function->groups);
	}
	if (row->site) {
		write_csv_text(out, row->site->function->name);
		write_csv_text(out, row->site->file);
		fprintf(out, *row->site->file ? ",%u" : ",", row->site->line);
	}
	if (row->thread) {
		write_csv_text(out, row->thread->process->host);
		fprintf(out, ",%u,%u", row->thread->process->pid, row->thread->tid);
	}
}

static void write_csv_row(const struct report *report, const struct row *row, bool is_rest)
{
	const struct histogram *durations = &row->durations;
	FILE *out = report->out;

	write_csv_identity(out, row);
	for (const char *at = csv_identity_columns(report->profile->by); is_rest && *at; at++)
		fputs(*at == ',' ? "," : "", out);
	fprintf(out, ",%" PRIu64 ",%" PRIu64 ",", row->calls, row->self_ns);
	if (!is_rest)
		fprintf(out, "%" PRIu64, row->total_ns);
	if (durations->count)
		fprintf(out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64, durations->min,
			histogram_percentile(durations, 50), histogram_percentile(durations, 99),
			durations->max);
	else
		fputs(",,,,", out);
	FOR_EACH_CHARGED_MEASURE (measure, report->run->measures)
		fprintf(out, ",%" PRId64, row->amounts[measure]);
	fprintf(out, ",%" PRIu64, row_timed_calls(row));
	if (report->run->filter_note)
		fputs(row->calls_estimated ? ",true" : ",false", out);
	if (report->graph)
		fputs(row_doubt(row) ? ",true" : ",false", out);
	fprintf(out, ",%s,%s", call_status_times(report->run),
		report->run->complete ? "true" : "false");
	if (report->run->filter_note) {
		write_csv_text(out, report->run->recording_filters ?: "");
		write_csv_text(out, report->run->reading_filters ?: "");
	}
	write_csv_text(out, row->short_name);
	fputc('\n', out);
}

/* CSV has no comments, so every line says whether its numbers are sampled and complete. */
void report_write_csv(const struct report *report)
{
	g_auto(listing) listed = list_rows(report);

	fprintf(report->out, "%s,calls,self_ns,total_ns,min_ns,p50_ns,p99_ns,max_ns",
		csv_identity_columns(report->profile->by));
	FOR_EACH_CHARGED_MEASURE (measure, report->run->measures)
		fprintf(report->out, ",%s", measure_specs[measure].key);
	fputs(report->run->filter_note ? ",timed_calls,calls_estimated" : ",timed_calls",
	      report->out);
	fprintf(report->out, "%s,times,complete%s,short_name\n", report->graph ? ",uncertain" : "",
		report->run->filter_note ? ",recording_filters,reading_filters" : "");
	for (guint i = 0; i < listed.rows->len; i++)
		write_csv_row(report, listed.rows->pdata[i], listed.rows->pdata[i] == listed.rest);
}
