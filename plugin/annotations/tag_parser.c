#include "plugin/annotations/tag_parser.h"

#include <stdint.h>
#include <string.h>

#include "common/base/suggest.h"
#include "plugin/annotations/source_lexer.h"

#define PREFIX "Profile"
#define NO_BREAK_SPACE "\xc2\xa0"
#define TOO_LONG "the text is longer than 2048 bytes"

enum {
	MAX_NAME_BYTES = 40,
	MAX_TYPOS = 2,
};

const struct tag_spelling tag_spellings[TAG_UNKNOWN] = {
	[TAG_GROUP] = { "ProfileGroup", "CTRACE_GROUP", "ctrace_group", "(\"name\", \"other\")" },
	[TAG_CAPTION] = { "ProfileCaption", "CTRACE_CAPTION", "ctrace_caption", "(\"text\")" },
	[TAG_ALIAS] = { "ProfileAlias", "CTRACE_ALIAS", "ctrace_alias", "(\"name\")" },
	[TAG_HIGHLIGHT] = { "ProfileHighlight", "CTRACE_HIGHLIGHT", "ctrace_highlight", "" },
	[TAG_SKIP] = { "ProfileSkip", "CTRACE_SKIP", "ctrace_skip", "" },
};

static bool is_ascii_word_byte(char byte)
{
	return source_is_word_byte(byte) && !(byte & 0x80);
}

static char peek(const struct tag_parser *parser)
{
	return parser->at < parser->size ? parser->text[parser->at] : '\0';
}

static bool accept(struct tag_parser *parser, const char *text)
{
	size_t length = strlen(text);

	if (length > parser->size - parser->at ||
	    memcmp(parser->text + parser->at, text, length) != 0)
		return false;
	parser->at += length;
	return true;
}

static bool at_line_end(const struct tag_parser *parser)
{
	return parser->at == parser->size ||
	       source_line_break(parser->text, parser->size, parser->at);
}

void tag_parser_skip_blanks(struct tag_parser *parser)
{
	while (accept(parser, " ") || accept(parser, "\t") || accept(parser, NO_BREAK_SPACE))
		continue;
}

/* Also skips line breaks, and the stars or slashes that start a comment's lines. */
static void skip_space(struct tag_parser *parser)
{
	for (tag_parser_skip_blanks(parser); accept(parser, "\n") || accept(parser, "\r");
	     tag_parser_skip_blanks(parser)) {
		tag_parser_skip_blanks(parser);
		while (accept(parser, "*") || accept(parser, "/") || accept(parser, "!"))
			continue;
	}
}

/* Reads the name after the @ at `at`. False if it is some other word, such as Doxygen's @param. */
static bool read_name(const char *text, size_t size, size_t at, struct tag *tag)
{
	char name[MAX_NAME_BYTES + 1];
	size_t length = 0;

	/* Skip e-mail addresses, and tags that are quoted or escaped. */
	if (at && (is_ascii_word_byte(text[at - 1]) || text[at - 1] == '`' || text[at - 1] == '\\'))
		return false;
	tag->start = at++;
	while (at < size && length < MAX_NAME_BYTES && is_ascii_word_byte(text[at]))
		name[length++] = text[at++];
	name[length] = '\0';
	tag->name_end = at;
	if (length < strlen("ProfileSkip") - MAX_TYPOS)
		return false;

	struct suggestion suggestion = { .typed = name };

	for (tag->kind = 0; tag->kind < TAG_UNKNOWN; tag->kind++) {
		if (!strcmp(name, tag_spellings[tag->kind].tag))
			return true;
		suggestion_offer(&suggestion, tag_spellings[tag->kind].tag);
	}
	tag->suggestion = suggestion.best;
	if (suggestion.best && suggestion.distance <= MAX_TYPOS)
		return true;
	return !strncmp(name, PREFIX, strlen(PREFIX)) && name[strlen(PREFIX)] <= 'Z';
}

bool tag_may_be_in(const char *text, size_t size)
{
	struct tag tag;

	for (const char *at = text; (at = memchr(at, '@', text + size - at)); at++)
		if (read_name(text, size, at - text, &tag))
			return true;
	return false;
}

static int digit_value(char byte)
{
	if (byte >= '0' && byte <= '9')
		return byte - '0';
	return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'f' ? (byte | 0x20) - 'a' + 10 : 16;
}

/* Returns -1 if there are too few digits. */
static int64_t read_number(struct tag_parser *parser, int base, int fewest, int most)
{
	int64_t number = 0;
	int count = 0;

	for (; count < most && digit_value(peek(parser)) < base; count++, parser->at++)
		number = number * base + digit_value(peek(parser));
	return count < fewest ? -1 : number;
}

static size_t encode_utf8(int64_t code, char *bytes)
{
	size_t count = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;

	if (code < 0 || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	for (size_t i = count - 1; i; i--, code >>= 6)
		bytes[i] = (char)(0x80 | (code & 0x3f));
	bytes[0] = (char)(count == 1 ? code : 0xff00 >> count | code);
	return count;
}

/* Decodes what follows a backslash into at most 4 bytes. Returns 0 if C has no such escape. */
static size_t read_escape(struct tag_parser *parser, char *bytes)
{
	static const char letters[] = "abefnrtv\\\"'?/";
	static const char meanings[] = "\a\b\033\f\n\r\t\v\\\"'?/";
	const char *letter = peek(parser) ? strchr(letters, peek(parser)) : NULL;

	if (letter) {
		parser->at++;
		bytes[0] = meanings[letter - letters];
		return 1;
	}
	if (accept(parser, "u"))
		return encode_utf8(read_number(parser, 16, 4, 4), bytes);
	if (accept(parser, "U"))
		return encode_utf8(read_number(parser, 16, 8, 8), bytes);

	int64_t byte =
		accept(parser, "x") ? read_number(parser, 16, 1, 8) : read_number(parser, 8, 1, 3);

	bytes[0] = (char)byte;
	return byte >= 0 && byte <= UINT8_MAX;
}

/* Appends adjacent string literals to tag->text. Returns an error message or NULL. */
static const char *read_strings(struct tag_parser *parser, struct tag *tag, size_t *length)
{
	if (peek(parser) != '"')
		return "expected a string in straight double quotes";
	for (; accept(parser, "\""); skip_space(parser)) {
		while (!accept(parser, "\"")) {
			char bytes[4];
			size_t count = 1;

			if (at_line_end(parser))
				return "the string is not closed on its line";
			bytes[0] = parser->text[parser->at++];
			if (bytes[0] == '\\' && !(count = read_escape(parser, bytes)))
				return "unknown escape sequence; a backslash is written \\\\";
			if (*length + count > TAG_MAX_TEXT_BYTES)
				return TOO_LONG;
			memcpy(tag->text + *length, bytes, count);
			*length += count;
		}
	}
	return NULL;
}

const char *tag_argument_problem(enum tag_kind kind, const char *argument, size_t length)
{
	if (kind == TAG_SKIP || (kind == TAG_HIGHLIGHT && (length != 1 || argument[0] != '1')))
		return "it takes no argument";
	if (!length)
		return "the string is empty";
	if (length > TAG_MAX_TEXT_BYTES)
		return TOO_LONG;
	if (memchr(argument, '\0', length))
		return "the string holds a zero byte";
	if (kind == TAG_GROUP && memchr(argument, ',', length))
		return "a group's name cannot hold a comma; give each group a string of its own";
	return NULL;
}

static const char *read_arguments(struct tag_parser *parser, struct tag *tag)
{
	bool optional = tag->kind == TAG_HIGHLIGHT || tag->kind == TAG_SKIP;
	size_t length = 0;

	tag_parser_skip_blanks(parser);

	bool detached = parser->at > tag->name_end;

	if (!accept(parser, "("))
		return optional ? NULL : "expected '(' after it";
	skip_space(parser);
	/* In `@ProfileSkip (too hot)`, the parentheses hold prose and no arguments. */
	if (optional && (accept(parser, ")") || (detached && peek(parser) != '"')))
		return NULL;
	for (;; skip_space(parser)) {
		size_t first = length;
		size_t quote = parser->at;
		const char *problem = read_strings(parser, tag, &length);

		if (!problem)
			problem =
				tag_argument_problem(tag->kind, tag->text + first, length - first);
		if (problem) {
			parser->at = quote;
			return problem;
		}
		if (accept(parser, ")")) {
			tag->text[optional ? 0 : length] = '\0';
			return NULL;
		}
		if (!accept(parser, ","))
			return "expected ')' after the string; a quote within it is written \\\"";
		if (tag->kind != TAG_GROUP)
			return "it takes one string";
		tag->text[length++] = ',';
	}
}

/*
 * An editor comments code out by putting `//` before each line, including the code's own comments.
 * If the line at `at` starts such a disabled comment, returns its end. Otherwise returns `at`.
 */
static size_t after_disabled_comment(struct tag_parser ahead, size_t at)
{
	ahead.at = at;
	tag_parser_skip_blanks(&ahead);
	if (!accept(&ahead, "//"))
		return at;
	while (accept(&ahead, "/"))
		continue;
	tag_parser_skip_blanks(&ahead);
	if (accept(&ahead, "/*")) {
		while (ahead.at < ahead.size && !accept(&ahead, "*/"))
			ahead.at++;
	} else if (accept(&ahead, "//")) {
		while (!at_line_end(&ahead))
			ahead.at++;
	} else {
		return at;
	}
	return ahead.at;
}

bool tag_parser_read(struct tag_parser *parser, struct tag *tag)
{
	if (peek(parser) != '@' || !read_name(parser->text, parser->size, parser->at, tag))
		return false;
	parser->at = tag->name_end;
	tag->text[0] = '\0';
	tag->problem = tag->kind == TAG_UNKNOWN ? NULL : read_arguments(parser, tag);
	tag->problem_at = parser->at;
	if (tag->problem)
		tag->text[0] = '\0';
	return true;
}

bool tag_parser_next(struct tag_parser *parser, struct tag *tag)
{
	bool is_line_comment = parser->size >= 2 && parser->text[1] == '/';

	for (; parser->at < parser->size; parser->at++) {
		size_t at = parser->at;

		if (is_line_comment &&
		    (!at || source_line_break(parser->text, parser->size, at - 1)))
			parser->at = after_disabled_comment(*parser, at);
		if (tag_parser_read(parser, tag))
			return true;
	}
	parser->at = parser->size;
	return false;
}
