/* The input is a line of an annotation file. */
/* Sources: plugin/annotations/line_parser.c plugin/annotations/tag_parser.c
 * plugin/annotations/source_lexer.c */
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/annotations/line_parser.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = memcpy(calloc(size + 1, 1), data, size);
	struct annotation_line line = line_parse(text, size);

	assert(line.globs_start <= line.globs_end && line.globs_end <= size);
	assert(line.problem || strlen(text) == size);
	for (struct tag tag; line_next_tag(&line, &tag);) {
		assert(line.globs_start < line.globs_end && line.globs_end < tag.start);
		assert(text[tag.start] == '@' && tag.start < line.tags.at);
	}
	assert(line.tags.at <= size);
	free(text);
	return 0;
}
