/* The FlameData of assets/flame/flame.js. */
#include "converters/writers/flame/flame.h"
#include "converters/writers/labels.h"
#include "converters/writers/numbering.h"

/* Under --names=full, template names run to tens of kilobytes. */
enum {
	MOST_NAME_CHARACTERS = 1000
};

static void write_function(struct json *json, const struct flame *flame,
			   const struct function *function)
{
	g_autofree char *name = label_cut(function ? function->label : "all", MOST_NAME_CHARACTERS);
	g_auto(GStrv) shorter = label_shorter_names(function);

	json_begin_object(json, NULL);
	json_text(json, "name", name);
	if (*shorter) {
		json_begin_array(json, "shorter");
		for (char **each = shorter; *each; each++) {
			g_autofree char *cut = label_cut(*each, MOST_NAME_CHARACTERS);

			json_text(json, NULL, cut);
		}
		json_end_array(json);
	}
	json_text(json, "colour", flame_function_colour(flame->group_hues, function).text);
	if (function && *function->file) {
		json_text(json, "file", function->file);
		json_unsigned(json, "line", function->line);
	}
	if (function && *function->groups)
		json_text(json, "groups", function->groups);
	if (function && (function->flags & FUNCTION_HIGHLIGHT))
		json_bool(json, "highlight", true);
	if (flame_doubt(flame, function))
		json_text(json, "uncertain", label_doubts[flame_doubt(flame, function)]);
	if (flame_change_of(flame, function))
		json_text(json, "change", flame_change_of(flame, function)->note);
	json_end_object(json);
}

static void write_extras(struct json *json, const struct flame *flame,
			 const struct flame_frame *frame)
{
	json_begin_object(json, NULL);
	if (frame->calls_estimated)
		json_bool(json, "estimated", true);
	if (frame->captions) {
		json_begin_array(json, "captions");
		for (uint32_t i = 0; i < frame->captions->count; i++) {
			json_begin_array(json, NULL);
			json_unsigned(json, NULL, frame->captions->longest[i].total_ns);
			json_text(json, NULL, frame->captions->longest[i].text);
			json_end_array(json);
		}
		json_end_array(json);
	}
	if (flame->options.difference) {
		json_text(json, "colour", flame_frame_colour(flame, frame).text);
		json_signed(json, "selfBefore", frame->before.self);
		json_signed(json, "totalBefore", frame->before.total);
		json_signed(json, "selfAfter", frame->after.self);
		json_signed(json, "totalAfter", frame->after.total);
		if (frame->is_gone)
			json_bool(json, "gone", true);
	}
	json_end_object(json);
}

static void write_frames(struct json *json, const struct flame *flame)
{
	g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
	uint32_t number;

	json_begin_array(json, "functions");
	for (uint32_t i = 0; i < flame->frames->len; i++) {
		const struct function *function = flame_frame(flame, i)->function;

		if (!number_address(numbers, function, &number))
			continue;
		json_line(json);
		write_function(json, flame, function);
	}
	json_end_array(json);
	json_begin_array(json, "frames");
	for (uint32_t i = 0; i < flame->frames->len; i++) {
		const struct flame_frame *frame = flame_frame(flame, i);

		number_address(numbers, frame->function, &number);
		json_line(json);
		json_begin_array(json, NULL);
		json_unsigned(json, NULL, frame->depth);
		json_unsigned(json, NULL, number);
		json_signed(json, NULL, frame->calls);
		json_signed(json, NULL, frame->self);
		json_signed(json, NULL, frame->total);
		if (frame->calls_estimated || frame->captions || flame->options.difference)
			write_extras(json, flame, frame);
		json_end_array(json);
	}
	json_end_array(json);
}

void flame_write_legend(struct json *json, const GArray *legend)
{
	json_begin_array(json, "legend");
	for (uint32_t i = 0; i < legend->len; i++) {
		const struct flame_key *entry = &g_array_index(legend, struct flame_key, i);

		json_begin_object(json, NULL);
		json_text(json, "name", entry->label);
		json_text(json, "colour", entry->colour.text);
		json_bool(json, "highlight", entry->highlight);
		json_bool(json, "gone", entry->is_gone);
		json_end_object(json);
	}
	json_end_array(json);
}

void flame_write_json(struct json *json, const char *key, const struct flame *flame)
{
	g_autoptr(GArray) legend = flame_legend(flame);

	json_begin_object(json, key);
	json_text(json, "unit", measure_specs[flame->measure].unit->name);
	json_text(json, "subtitle", flame->subtitle);
	json_bool(json, "inverted", flame->options.inverted);
	json_bool(json, "reverse", flame->options.reverse);
	flame_write_legend(json, legend);
	write_frames(json, flame);
	json_end_object(json);
}
