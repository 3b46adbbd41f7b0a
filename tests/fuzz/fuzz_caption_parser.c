/* The input is a caption as its author wrote it. */
/* Sources: plugin/values/caption_parser.c plugin/annotations/source_lexer.c */
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/values/caption_parser.h"

static void check_path(const struct caption_path *path, struct caption_span around);

static void check_inside(struct caption_span inner, struct caption_span around)
{
	assert(inner.length && inner.start >= around.start &&
	       inner.start + inner.length <= around.start + around.length);
}

/* An operand is read a second time, and must then end where it did. */
static void check_operand(struct caption_span operand, struct caption_span around)
{
	struct caption_path path;

	check_inside(operand, around);
	caption_read_operand(operand, &path);
	assert(path.text.start + path.text.length == operand.start + operand.length);
	check_path(&path, operand);
}

static void check_path(const struct caption_path *path, struct caption_span around)
{
	check_inside(path->text, around);
	check_inside(path->root, path->text);
	for (size_t i = 0; i < path->selector_count; i++) {
		const struct caption_selector *selector = &path->selectors[i];

		check_inside(selector->object, path->text);
		check_inside(selector->text, path->text);
		if (selector->kind == CAPTION_ELEMENT)
			check_operand(selector->text, path->text);
		if (selector->count.length)
			check_operand(selector->count, path->text);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *caption = strndup((const char *)data, size);
	const char *rest = caption, *covered = caption;

	for (struct caption_piece piece; caption_next_piece(&rest, &piece); covered = rest) {
		assert(piece.text.start == covered && covered + piece.text.length == rest);
		if (piece.path.root.length && !piece.problem)
			check_path(&piece.path, piece.text);
		if (piece.length.length && !piece.problem)
			check_operand(piece.length, piece.text);
		/* Text goes into the template as it is, so it must open no placeholder. */
		for (; !piece.path.root.length && !piece.problem && covered < rest; covered++) {
			if (*covered == '#') {
				covered++;
				assert(covered < rest && *covered == '#');
			}
		}
	}
	assert(!*rest);
	free(caption);
	return 0;
}
