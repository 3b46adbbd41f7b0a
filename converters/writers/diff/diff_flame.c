#include "converters/writers/diff/diff.h"
#include "converters/writers/diff/diff_phrases.h"
#include "converters/writers/flame/flame.h"

static struct flame_change flame_change(const struct comparison *comparison,
					const struct change *change, GStringChunk *notes)
{
	g_autofree char *note = g_strconcat(
		change_is_real(change) ? "the function went " : "within noise, the function went ",
		diff_went(comparison->measure, change).text, NULL);

	return (struct flame_change){
		.before = change->self.typical[SIDE_OLD],
		.after = change->self.typical[SIDE_NEW],
		.is_real = change_is_real(change),
		.is_gone = change->verdict == VERDICT_GONE,
		.note = g_string_chunk_insert(notes, note),
	};
}

static char *name_side(const struct comparison *comparison, const struct run *run, enum side side)
{
	const char *first = run->traces[design_first_run(&comparison->design, side)]->path;
	uint32_t others = comparison->design.runs[side] - 1;

	return others ? g_strdup_printf("%s and %u more", first, others) : g_strdup(first);
}

/* The options of the graph, and all that they point to. */
struct drawing {
	struct flame_options options;
	struct flame_difference difference;
	struct phrase headline;
	GStringChunk *texts;
	struct flame_change functions[];
};

static struct drawing *drawing_new(const struct comparison *comparison, const struct run *run)
{
	struct drawing *drawing =
		g_malloc0(sizeof *drawing + run->function_count * sizeof *drawing->functions);
	g_autofree char *old = name_side(comparison, run, SIDE_OLD);
	g_autofree char *new = name_side(comparison, run, SIDE_NEW);
	g_autofree char *title = g_strdup_printf("From %s to %s", old, new);

	drawing->texts = g_string_chunk_new(BUFSIZ);
	drawing->headline = diff_headline(comparison);
	for (uint32_t i = 0; i < comparison->changes->len; i++) {
		const struct change *change = &g_array_index(comparison->changes, struct change, i);

		drawing->functions[change->function->index] =
			flame_change(comparison, change, drawing->texts);
	}
	drawing->difference = (struct flame_difference){
		.before_column = COMPARISON_OLD,
		.whole = { comparison->whole.self.typical[SIDE_OLD],
			   comparison->whole.self.typical[SIDE_NEW],
			   .note = drawing->headline.text },
		.functions = drawing->functions,
	};
	drawing->options = (struct flame_options){ g_string_chunk_insert(drawing->texts, title),
						   .difference = &drawing->difference,
						   .calls_column = COMPARISON_NEW_CALLS,
						   .weight_column = COMPARISON_NEW };
	return drawing;
}

static void drawing_free(struct drawing *drawing)
{
	g_string_chunk_free(drawing->texts);
	g_free(drawing);
}

void diff_write_flame(FILE *out, const struct comparison *comparison, const struct run *run)
{
	struct drawing *drawing = drawing_new(comparison, run);

	flame_write_svg(out, comparison->tree, run, &drawing->options);
	drawing_free(drawing);
}

void diff_flame_json(struct json *json, const struct comparison *comparison, const struct run *run)
{
	struct drawing *drawing = drawing_new(comparison, run);

	drawing->options.inverted = true;

	struct flame *flame = flame_new(comparison->tree, run, &drawing->options);

	json_text(json, "title", flame->title);
	flame_write_json(json, "flame", flame);
	flame_free(flame);
	drawing_free(drawing);
}
