/* The input is a source file. */
/* Sources: plugin/annotations/comment_scanner.c plugin/annotations/source_lexer.c
 * plugin/annotations/tag_parser.c */
#include <assert.h>
#include <stdint.h>

#include "plugin/annotations/comment_scanner.h"
#include "plugin/annotations/tag_parser.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = (const char *)data;
	struct comment_scanner scanner = { .lexer = { .text = text, .size = size } };
	size_t previous_end = 0;

	for (struct tagged_comment comment; comment_scanner_next(&scanner, &comment);) {
		assert(tag_may_be_in(text, size));
		assert(previous_end <= comment.text.start && text[comment.text.start] == '/');

		size_t end = previous_end = comment.text.end;

		for (size_t i = 0; i < comment.range_count; i++) {
			assert(end <= comment.ranges[i].start);
			end = comment.ranges[i].end;
			assert(comment.ranges[i].start <= end);
		}
		assert(end <= size);
		if (comment.branch != COMMENT_NO_BRANCH) {
			assert(text[comment.branch] == '#');
			assert(comment_branch_end(text, size, comment.branch) <= size);
		}
	}
	return 0;
}
