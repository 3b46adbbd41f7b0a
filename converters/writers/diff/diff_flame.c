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

void diff_write_flame(FILE *out, const struct comparison *comparison, const struct run *run)
{
	g_autofree char *title =
		g_strdup_printf("From %s to %s", run->traces[0]->path,
				run->traces[comparison->design.runs[SIDE_OLD]]->path);
	g_autofree struct flame_change *functions =
		g_new0(struct flame_change, run->function_count);
	g_autoptr(GStringChunk) notes = g_string_chunk_new(BUFSIZ);
	struct phrase headline = diff_headline(comparison);

	for (uint32_t i = 0; i < comparison->changes->len; i++) {
		const struct change *change = &g_array_index(comparison->changes, struct change, i);

		functions[change->function->index] = flame_change(comparison, change, notes);
	}

	const struct flame_difference difference = {
		.before_column = COMPARISON_OLD,
		.whole = { comparison->whole.self.typical[SIDE_OLD],
			   comparison->whole.self.typical[SIDE_NEW], .note = headline.text },
		.functions = functions,
	};

	flame_write_svg(out, comparison->tree, run,
			&(struct flame_options){ .title = title,
						 .difference = &difference,
						 .calls_column = COMPARISON_NEW_CALLS,
						 .weight_column = COMPARISON_NEW });
}
