/* The markup is in assets/page/page.html; the data is the PageData of assets/page/data.js. */
#include "converters/writers/html/page.h"

#include "common/base/text.h"
#include "converters/writers/calls/call_status.h"
#include "converters/writers/diff/diff.h"
#include "converters/writers/html/page_parts.h"
#include "converters/writers/html/page_texts.h"
#include "converters/writers/labels.h"
#include "converters/writers/numbering.h"
#include "converters/writers/time_shares.h"

extern const char embedded_page_html[], embedded_page_styles[], embedded_page_scripts[];

static void write_measures(struct json *json, const struct run *run)
{
	json_begin_array(json, "measures");
	for (int measure = 0; measure < MEASURE_COUNT; measure++) {
		if (!(run->measures & 1U << measure))
			continue;
		json_begin_object(json, NULL);
		json_text(json, "name", measure_specs[measure].name);
		json_text(json, "unit", measure_specs[measure].unit->name);
		json_text(json, "label", label_measure(run, measure));
		json_end_object(json);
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
	g_auto(GStrv) advice = time_shares_of_paths(overview->tree, overview->run, MEASURE_CALLS,
						    MEASURE_TIME, ADVICE_FOR_PAGE);

	if (overview->run->filter_note)
		json_text(json, "filterNote", overview->run->filter_note);
	json_begin_array(json, "notes");
	if (overview->run->idle_note)
		json_text(json, NULL, overview->run->idle_note);
	for (char **line = advice; *line; line++)
		json_text(json, NULL, *line);
	json_end_array(json);
}

static void write_data(FILE *out, const struct page *page)
{
	g_autofree struct json *json = g_new(struct json, 1);
	const struct overview *overview = page->overview;
	struct run *run = overview->run;
	g_autoptr(GHashTable) texts = text_numbers_new();

	json_open(json, out);
	json->in_markup = true;
	json_begin_object(json, NULL);
	json_bool(json, "sampled", run->sampled);
	json_unsigned(json, "countedCalls", run->counted_calls);
	if (run->kept_options)
		json_text(json, "keptBy", run->kept_options);
	if (page->range_end_ns) {
		json_begin_array(json, "range");
		json_unsigned(json, NULL, page->range_begin_ns);
		json_unsigned(json, NULL, MIN(page->range_end_ns, run->wall_ns));
		json_end_array(json);
	}
	write_measures(json, run);
	write_notes(json, overview);
	write_facts(json, run);
	page_write_functions(json, overview);
	page_write_paths(json, texts, overview);
	if (overview->sites)
		page_write_sources(json, texts, overview);
	if (page->tracks)
		page_write_timeline(json, texts, page->tracks, page->tracks_run, run);
	if (page->comparison)
		diff_write_for_page(json, "comparison", page->comparison, page->comparison_run);
	page_write_texts(json, texts);
	call_status_json_run(json, run);
	json_end_object(json);
	json_close(json);
}

void page_write(FILE *out, const struct page *page)
{
	const struct run *run = page->overview->run;
	g_autofree char *program = label_title(run, run->shows_arguments);

	fputs("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src "
	      "data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	      "<link rel=\"icon\" href=\"data:,\">\n<title>",
	      out);
	text_write(out, page->title ?: program, TEXT_XML);
	fprintf(out, "</title>\n<style>\n%s</style>\n%s", embedded_page_styles, embedded_page_html);
	fputs("<script id=\"data\" type=\"application/json\">", out);
	write_data(out, page);
	fprintf(out, "</script>\n<script>\n%s</script>\n</html>\n", embedded_page_scripts);
}
