#include "plugin/annotations/line_parser.h"

#include <string.h>

#include "common/base/text.h"

/* A pattern with one of these in it would look right, and match nothing. */
static bool is_invisible(uint32_t code)
{
	return (text_is_control(code) && code != '\t') || code == 0xa0 || code == 0xad ||
	       (code >= 0x2000 && code <= 0x200f) || code == 0x202f || code == 0x2060 ||
	       code == 0x3000 || code == 0xfeff;
}

static bool is_quote(uint32_t code)
{
	return code == '"' || code == '\'' || code == '`' || (code >= 0x2018 && code <= 0x201f);
}

static bool at_end(struct tag_parser *parser)
{
	tag_parser_skip_blanks(parser);
	return parser->at == parser->size || parser->text[parser->at] == '#';
}

/* A pattern holds colons too, but never one that a tag follows. */
static bool at_separator(struct tag_parser *parser)
{
	tag_parser_skip_blanks(parser);
	if (parser->at == parser->size || parser->text[parser->at++] != ':')
		return false;
	tag_parser_skip_blanks(parser);
	return parser->at < parser->size && parser->text[parser->at] == '@';
}

static const char *check_encoding(struct tag_parser *parser)
{
	for (uint32_t code; parser->at < parser->size;) {
		const char *at = parser->text + parser->at;
		size_t length = *at ? text_decode(at, &code) : 0;

		if (!length ||
		    (code == TEXT_REPLACEMENT && strncmp(at, TEXT_REPLACEMENT_UTF8, 3) != 0))
			return "the file is not UTF-8 text, but perhaps UTF-16 or Latin-1; save it "
			       "as "
			       "UTF-8";
		parser->at += length;
	}
	return NULL;
}

static const char *read_globs(struct annotation_line *line)
{
	struct tag_parser *parser = &line->tags;
	size_t start = parser->at;

	for (uint32_t code; parser->at < parser->size;) {
		struct tag_parser ahead = *parser;

		if (at_separator(&ahead)) {
			line->globs_start = start;
			line->globs_end = parser->at;
			*parser = ahead;
			return start == line->globs_end ? "expected a function's name before ':'"
							: NULL;
		}

		size_t length = text_decode(parser->text + parser->at, &code);

		if (is_invisible(code))
			return "the function's name holds an invisible character";
		if (is_quote(code) && parser->at == start)
			return "a function's name takes no quotes";
		parser->at += length;
	}
	parser->at = start;
	return "expected a function's name, ':' and tags on one line, as in 'parse: "
	       "@ProfileHighlight'; a comment begins with '#'";
}

struct annotation_line line_parse(const char *text, size_t size)
{
	struct annotation_line line = { .tags = { text, size, 0 } };

	line.problem = check_encoding(&line.tags);
	if (line.problem)
		return line;
	line.tags.at = 0;
	if (!at_end(&line.tags))
		line.problem = read_globs(&line);
	return line;
}

bool line_next_tag(struct annotation_line *line, struct tag *tag)
{
	if (line->problem || at_end(&line->tags))
		return false;
	if (tag_parser_read(&line->tags, tag))
		return true;
	line->problem = "expected the end of the line, or one of the tags @ProfileCaption, "
			"@ProfileGroup, @ProfileAlias, @ProfileHighlight and @ProfileSkip";
	return false;
}
