/* The input is a caption as its author wrote it. */
/* Sources: plugin/values/caption_parser.c plugin/annotations/source_lexer.c */
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/values/caption_parser.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *caption = strndup((const char *)data, size);
	const char *rest = caption, *covered = caption;

	for (struct caption_piece piece; caption_next_piece(&rest, &piece); covered = rest) {
		assert(piece.text.start == covered && covered + piece.text.length == rest);
		for (size_t i = 0; i < piece.name_count; i++) {
			assert(piece.names[i].length && piece.names[i].start > covered);
			covered = piece.names[i].start + piece.names[i].length;
			assert(covered <= rest);
		}
		/* Text goes into the template as it is, so it must open no placeholder. */
		for (; !piece.name_count && !piece.problem && covered < rest; covered++) {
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
