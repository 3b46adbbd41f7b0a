#include "converters/writers/calls/call_status.h"
#include "converters/writers/diff/diff.h"

static const char *const verdict_names[] = {
	[VERDICT_SAME] = "same", [VERDICT_NOISE] = "noise", [VERDICT_CHANGED] = "changed",
	[VERDICT_NEW] = "new",   [VERDICT_GONE] = "gone",
};

static void write_amounts(struct json *json, const struct change *change)
{
	json_signed(json, "old", change->self.typical[SIDE_OLD]);
	json_signed(json, "new", change->self.typical[SIDE_NEW]);
	json_signed(json, "change", change_amount(change));
	json_text(json, "verdict", verdict_names[change->verdict]);
	if (!change->self.lacks_noise) {
		json_begin_array(json, "interval");
		json_signed(json, NULL, change->self.low);
		json_signed(json, NULL, change->self.high);
		json_end_array(json);
	}
	if (change->calls_estimated)
		json_bool(json, "calls_estimated", true);
}

static void write_gate(struct json *json, const struct gate *gate)
{
	json_line(json);
	json_begin_object(json, NULL);
	json_text(json, "measure", measure_specs[gate->measure].name);
	json_decimal(json, "limit_percent", gate->limit_percent, 3);
	json_bool(json, "failed", gate->failed);
	write_amounts(json, &gate->whole);
	json_end_object(json);
}

static void write_function(struct json *json, const struct change *change, const struct path *paths)
{
	json_line(json);
	json_begin_object(json, NULL);
	json_text(json, "name", change->function->name);
	json_text(json, "short_name", change->function->short_name);
	json_text(json, "file", change->function->file);
	json_unsigned(json, "line", change->function->line);
	write_amounts(json, change);
	call_status_json_doubt(json, change->doubt);
	json_signed(json, "old_calls", change->calls[SIDE_OLD]);
	json_signed(json, "new_calls", change->calls[SIDE_NEW]);
	json_begin_array(json, "most_under");
	for (uint32_t path = paths[change->path].parent; path; path = paths[path].parent)
		json_text(json, NULL, paths[path].function->name);
	json_end_array(json);
	json_end_object(json);
}

void diff_write_json(FILE *out, const struct comparison *comparison, const struct run *run)
{
	g_autofree struct json *json = g_new(struct json, 1);

	json_open(json, out);
	json_begin_object(json, NULL);
	json_unsigned(json, "version", 1);
	json_text(json, "measure", measure_specs[comparison->measure].name);
	json_text(json, "unit", measure_specs[comparison->measure].unit->name);
	json_unsigned(json, "old_runs", comparison->design.runs[SIDE_OLD]);
	json_unsigned(json, "new_runs", comparison->design.runs[SIDE_NEW]);
	json_bool(json, "paired", comparison->design.pairs);
	write_amounts(json, &comparison->whole);
	call_status_json_figures(json, run);
	json_begin_array(json, "gates");
	for (uint32_t i = 0; i < comparison->gates->len; i++)
		write_gate(json, &g_array_index(comparison->gates, struct gate, i));
	json_end_array(json);
	json_begin_array(json, "functions");
	for (uint32_t i = 0; i < comparison->changes->len; i++)
		write_function(json, &g_array_index(comparison->changes, struct change, i),
			       comparison->tree->paths);
	json_end_array(json);
	json_end_object(json);
	json_close(json);
}
