#include "converters/writers/diff/diff.h"
#include "converters/writers/diff/diff_phrases.h"
#include "converters/writers/labels.h"

static void write_change(struct json *json, enum measure measure, const struct change *change)
{
	json_line(json);
	json_begin_object(json, NULL);
	json_text(json, "name", change->function->label);
	json_text(json, "file", change->function->file);
	json_unsigned(json, "line", change->function->line);
	json_bool(json, "real", change_is_real(change));
	json_signed(json, "old", change->self.typical[SIDE_OLD]);
	json_signed(json, "new", change->self.typical[SIDE_NEW]);
	json_text(json, "relative", diff_relative(change).text);
	json_text(json, "interval", diff_interval(measure, change).text);
	json_signed(json, "oldCalls", change->calls[SIDE_OLD]);
	json_signed(json, "newCalls", change->calls[SIDE_NEW]);
	json_bool(json, "estimated", change->calls_estimated);
	if (change->doubt)
		json_text(json, "uncertain", label_doubts[change->doubt]);
	json_end_object(json);
}

void diff_write_for_page(struct json *json, const char *key, const struct comparison *comparison,
			 const struct run *run)
{
	json_begin_object(json, key);
	json_text(json, "headline", diff_headline(comparison).text);
	json_text(json, "method", diff_method(comparison).text);
	json_bool(json, "complete", run->complete);
	json_begin_array(json, "changes");
	for (uint32_t i = 0; i < comparison->changes->len; i++)
		write_change(json, comparison->measure,
			     &g_array_index(comparison->changes, struct change, i));
	json_end_array(json);
	diff_flame_json(json, comparison, run);
	json_end_object(json);
}
