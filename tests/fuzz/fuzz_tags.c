/* The input is a comment. */
/* Sources: plugin/annotations/tag_parser.c plugin/annotations/source_lexer.c */
#include <assert.h>
#include <stdint.h>
#include <string.h>

#include "plugin/annotations/tag_parser.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tag_parser parser = { .text = (const char *)data, .size = size };

	for (struct tag tag; tag_parser_next(&parser, &tag);) {
		assert(tag_may_be_in(parser.text, size));
		assert(data[tag.start] == '@' && tag.start < tag.name_end);
		assert(tag.name_end <= tag.problem_at && tag.problem_at <= size);
		assert(strlen(tag.text) <= TAG_MAX_TEXT_BYTES);
		assert(!*tag.text == (tag.problem || tag.kind >= TAG_HIGHLIGHT));
	}
	return 0;
}
