/* The FunctionData of assets/page/data.js, and the arcs between them. */
#include "converters/threads/idle.h"
#include "converters/writers/flame/flame.h"
#include "converters/writers/html/column.h"
#include "converters/writers/html/page_parts.h"
#include "converters/writers/labels.h"

static void write_durations(struct json *json, const struct histogram *durations)
{
	uint64_t bars[BAR_COUNT] = { 0 };
	struct histogram_bin bin;

	for (uint32_t i = 0; histogram_bin(durations, i, &bin); i++)
		bars[bar_of(bin.value)] += bin.count;
	json_unsigned(json, "min", durations->min);
	json_unsigned(json, "median", histogram_percentile(durations, 50));
	json_unsigned(json, "p99", histogram_percentile(durations, 99));
	json_unsigned(json, "max", durations->max);
	json_unsigned(json, "firstBar", bar_of(durations->min));
	json_begin_array(json, "bars");
	for (uint32_t bar = bar_of(durations->min); bar <= bar_of(durations->max); bar++)
		json_unsigned(json, NULL, bars[bar]);
	json_end_array(json);
}

static void write_sums(struct json *json, const struct run *run, const struct row *row)
{
	json_unsigned(json, "calls", row->calls);
	if (row->calls_estimated)
		json_bool(json, "estimated", true);
	if (row->function->callers_estimated)
		json_bool(json, "callersEstimated", true);
	if (row->function->counted_calls)
		json_bool(json, "counted", true);
	if (row->has_untimed && !run->sampled)
		json_unsigned(json, "timedCalls", row_timed_calls(row));
	json_unsigned(json, "self", row->self_ns);
	json_unsigned(json, "total", row->total_ns);
	json_begin_object(json, "own");
	FOR_EACH_CHARGED_MEASURE (measure, run->measures)
		json_signed(json, measure_specs[measure].name, row->amounts[measure]);
	json_end_object(json);
	if (row->durations.count)
		write_durations(json, &row->durations);
}

static void write_function(struct json *json, const struct function *function, GHashTable *hues)
{
	g_auto(GStrv) shorter = label_shorter_names(function);

	json_unsigned(json, "id", function->index);
	json_text(json, "name", function->label);
	if (strcmp(function->label, function->name) != 0)
		json_text(json, "wholeName", function->name);
	json_begin_array(json, "shorter");
	for (char **each = shorter; *each; each++)
		json_text(json, NULL, *each);
	json_end_array(json);
	json_text(json, "file", function->file);
	json_unsigned(json, "line", function->line);
	json_text(json, "groups", function->groups);
	json_text(json, "colour", flame_function_colour(hues, function).text);
	if (function->flags & FUNCTION_HIGHLIGHT)
		json_bool(json, "highlight", true);
	if (function->flags & (FUNCTION_SYSTEM | FUNCTION_LIBRARY))
		json_bool(json, "system", true);
	if (function->flags & FUNCTION_LIBRARY && idle_awaits_input(function))
		json_bool(json, "awaitsInput", true);
	if (function_doubt(function))
		json_text(json, "uncertain", label_doubts[function_doubt(function)]);
}

static void write_arcs(struct json *json, const GPtrArray *arcs)
{
	struct column column = { 0 };

	for (guint i = 0; i < arcs->len; i++) {
		const struct arc *arc = arcs->pdata[i];

		if (!arc->caller)
			continue;
		column_add(&column, arc->caller->function->index);
		column_add(&column, arc->callee->function->index);
		column_add(&column, arc->calls);
		column_add(&column, arc->total_ns);
	}
	column_write(json, "arcs", &column);
}

static void write_legend(struct json *json, const struct profile *profile, GHashTable *hues)
{
	g_autoptr(GPtrArray) functions = g_ptr_array_new();

	for (guint i = 0; i < profile->rows->len; i++)
		if (row_was_seen(profile->rows->pdata[i]))
			g_ptr_array_add(functions,
					(void *)((struct row *)profile->rows->pdata[i])->function);

	g_autoptr(GArray) legend = flame_keys(hues, functions);

	flame_write_legend(json, legend);
}

void page_write_functions(struct json *json, const struct overview *overview)
{
	const struct profile *profile = overview->profile;
	g_autoptr(GHashTable) hues = flame_group_hues(overview->run);

	json_unsigned(json, "total", profile->total_ns);
	json_begin_array(json, "barStarts");
	for (uint32_t bar = 0; bar <= bar_of(overview->run->wall_ns) + 1; bar++)
		json_unsigned(json, NULL, bar_start_ns(bar));
	json_end_array(json);
	json_begin_array(json, "functions");
	for (guint i = 0; i < profile->rows->len; i++) {
		const struct row *row = profile->rows->pdata[i];

		if (!row_was_seen(row) && !overview->is_on_a_path[row->function->index])
			continue;
		json_line(json);
		json_begin_object(json, NULL);
		write_function(json, row->function, hues);
		write_sums(json, overview->run, row);
		json_end_object(json);
	}
	json_end_array(json);
	write_arcs(json, profile->arcs);
	write_legend(json, profile, hues);
}
