#include "converters/writers/flame/folded.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

#include "common/base/text.h"

/*
 * Readers take a final " 12" for a second weight, and "_[k]" for an annotation. A no-break space
 * prevents both.
 */
static char *frame_of(const char *name)
{
	g_autofree char *escaped = text_escape(name, TEXT_FOLDED);
	GString *frame = g_string_new(escaped);
	char *space = strrchr(frame->str, ' ');

	if (space && !space[1 + strspn(space + 1, "0123456789.")]) {
		gssize at = space - frame->str;

		g_string_insert(g_string_erase(frame, at, 1), at, "\u00a0");
	} else if (g_pattern_match_simple("*_[?]", frame->str)) {
		g_string_append(frame, "\u00a0");
	}
	return g_string_free(frame, FALSE);
}

static const char *cached_frame(GHashTable *frames, const struct function *function)
{
	char *frame = g_hash_table_lookup(frames, function);

	if (!frame)
		g_hash_table_insert(frames, (void *)function, frame = frame_of(function->name));
	return frame;
}

struct links {
	uint32_t first_child;
	uint32_t next_sibling;
	size_t line_length; /* up to its own frame's end */
};

void folded_write(FILE *out, const struct path_tree *tree, const struct run *run)
{
	g_autoptr(GHashTable) frames = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct links *links = g_new0(struct links, tree->count);
	g_autoptr(GString) line = g_string_new(NULL);

	for (uint32_t i = tree->count - 1; i > 0; i--) {
		links[i].next_sibling = links[tree->paths[i].parent].first_child;
		links[tree->paths[i].parent].first_child = i;
	}
	for (uint32_t at = links[0].first_child; at && !ferror(out);) {
		const struct path *path = &tree->paths[at];
		int64_t weight = path_weights(tree, at)[0];

		g_string_truncate(line, links[path->parent].line_length);
		if (path->parent)
			g_string_append_c(line, ';');
		g_string_append(line, cached_frame(frames, path->function));
		links[at].line_length = line->len;
		/* A time of 0 still tells that the path was taken. */
		if (weight || tree->columns[0].measure == MEASURE_TIME)
			fprintf(out, "%s %" PRId64 "\n", line->str, weight);
		if (links[at].first_child) {
			at = links[at].first_child;
			continue;
		}
		while (at && !links[at].next_sibling)
			at = tree->paths[at].parent;
		at = links[at].next_sibling;
	}
	/* The format has no comments, but every reader accepts a stack with a weight of 0. */
	if (run->filter_note) {
		g_autofree char *note = frame_of(run->filter_note);

		fprintf(out, "[%s] 0\n", note);
	}
	if (!run->complete)
		fputs("[incomplete trace] 0\n", out);
	g_free(links);
}
