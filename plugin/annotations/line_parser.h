/* Reads the lines of an annotation file: `GLOB, GLOB: @ProfileGroup("a") @ProfileHighlight`. */
#ifndef CTRACE_LINE_PARSER_H
#define CTRACE_LINE_PARSER_H

#include "plugin/annotations/tag_parser.h"

/* Its offsets count from the start of `tags.text`. */
struct annotation_line {
	size_t globs_start; /* equal to `globs_end` in a comment or a blank line */
	size_t globs_end;
	const char *problem; /* NULL unless it is malformed; `tags.at` says where */
	struct tag_parser tags;
};

/* `text` is one line without its break. A zero byte follows, at `size` or later. */
struct annotation_line line_parse(const char *text, size_t size);

/* False at the end of the line, or at a problem that is not within a tag. */
bool line_next_tag(struct annotation_line *line, struct tag *tag);

#endif
