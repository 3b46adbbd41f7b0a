/*
 *	reference	#PATH | #{PATH} | #{PATH:FORMAT} | #{PATH:FORMAT(OPERAND)}
 *	PATH		a name or a position, then .name, ->name, [OPERAND], [OPERAND of OPERAND],
 *			and perhaps .size() at the end
 *	OPERAND		a constant, or a PATH; a position is written #2 here
 *
 * Outside braces, brackets hold one word, and any others are text.
 */
#include "plugin/values/caption_parser.h"

#include <string.h>

#include "plugin/annotations/source_lexer.h"

enum {
	MAX_NESTING = 4
};

struct reader {
	const char *at;
	bool braced;
	unsigned nesting;
	const char *problem;
};

static void read_path(struct reader *reader, struct caption_path *path, bool is_operand);

static void fail(struct reader *reader, const char *problem)
{
	if (!reader->problem)
		reader->problem = problem;
}

static struct caption_span span_between(const char *start, const char *end)
{
	return (struct caption_span){ start, end - start };
}

/* Outside braces a name must be ASCII, since many languages put no space before the next word. */
static const char *after_name(const char *at, bool braced)
{
	if (source_is_digit(*at))
		return at;
	while (source_is_word_byte(*at) && (braced || (!(*at & 0x80) && *at != '$')))
		at++;
	return at;
}

static const char *after_number(const char *at, uint64_t *number)
{
	for (; source_is_digit(*at); at++)
		if (*number <= UINT32_MAX)
			*number = *number * 10 + (*at - '0');
	return at;
}

static const char *after_blanks(const char *at, bool braced)
{
	return braced ? at + strspn(at, " \t") : at;
}

static bool accept(struct reader *reader, const char *text)
{
	const char *at = after_blanks(reader->at, reader->braced);

	if (strncmp(at, text, strlen(text)) != 0)
		return false;
	reader->at = at + strlen(text);
	return true;
}

static struct caption_span read_operand(struct reader *reader)
{
	struct reader inner = { reader->at, true, reader->nesting + 1, reader->problem };
	struct caption_path path;
	const char *start = after_blanks(reader->at, true);

	if (inner.nesting > MAX_NESTING)
		fail(&inner, "its brackets nest too deeply");
	else
		read_path(&inner, &path, true);
	reader->at = inner.at;
	reader->problem = inner.problem;
	return span_between(start, inner.at > start ? inner.at : start);
}

static bool is_word_in_brackets(const char *at)
{
	const char *end = at + 1;

	while (*at == '[' && source_is_word_byte(*end))
		end++;
	return end > at + 1 && *end == ']';
}

static bool read_element(struct reader *reader, struct caption_selector *selector)
{
	if ((!reader->braced && !is_word_in_brackets(reader->at)) || !accept(reader, "["))
		return false;
	selector->kind = CAPTION_ELEMENT;
	selector->text = read_operand(reader);
	if (accept(reader, "of "))
		selector->count = read_operand(reader);
	if (accept(reader, "]"))
		return true;
	fail(reader, "an index is a decimal number or a variable, as in '[1]', '[i]' or "
		     "'[1 of count]'");
	if (!reader->braced)
		reader->at = strchr(reader->at, ']') + 1;
	return true;
}

/* A dot or an arrow with no name after it is plain text. */
static bool read_member(struct reader *reader, struct caption_selector *selector)
{
	struct reader ahead = *reader;

	if (!accept(&ahead, ".") && !accept(&ahead, "->"))
		return false;

	const char *name = after_blanks(ahead.at, reader->braced);
	const char *end = after_name(name, reader->braced);

	if (end == name)
		return false;
	reader->at = end;
	selector->kind = CAPTION_MEMBER;
	selector->text = span_between(name, end);
	if (!accept(reader, "()"))
		return true;
	selector->kind = CAPTION_SIZE;
	if (strncmp(name, "size", end - name) != 0 || end - name != strlen("size"))
		fail(reader, "no function but size() can be called; if the parentheses are meant "
			     "as text, end the reference before them, as in '#{name}()'");
	return true;
}

static void read_root(struct reader *reader, struct caption_path *path, bool is_operand)
{
	bool is_marked = !is_operand || accept(reader, "#");
	const char *name = after_blanks(reader->at, reader->braced);
	bool is_number = source_is_digit(*name);

	reader->at =
		is_number ? after_number(name, &path->number) : after_name(name, reader->braced);
	path->root = span_between(name, reader->at);
	path->is_constant = is_number && !is_marked;
	if (!path->root.length && is_operand)
		fail(reader, "expected a number or a variable in the brackets");
	else if (!path->root.length)
		fail(reader, "expected a parameter's name or number after '#'; a plain '#' is "
			     "written '##'");
	else if (is_number && is_marked && !path->number)
		fail(reader, "parameters count from 1");
}

static void read_path(struct reader *reader, struct caption_path *path, bool is_operand)
{
	*path = (struct caption_path){ 0 };
	read_root(reader, path, is_operand);
	path->text = path->root;
	while (path->root.length && !path->is_constant) {
		struct caption_selector selector = { .object = path->text };

		if (!read_element(reader, &selector) && !read_member(reader, &selector))
			break;
		path->text = span_between(path->root.start, reader->at);
		if (path->selector_count == CAPTION_MAX_SELECTORS)
			fail(reader, "it names too many members");
		else
			path->selectors[path->selector_count++] = selector;
		if (selector.kind == CAPTION_SIZE)
			break;
	}
}

static void read_format(struct reader *reader, struct caption_piece *piece)
{
	const char *name = after_blanks(reader->at, true);

	reader->at = after_name(name, true);
	piece->format = span_between(name, reader->at);
	if (!piece->format.length)
		fail(reader, "expected 'text' or 'hex' after ':'");
	if (!accept(reader, "("))
		return;
	piece->length = read_operand(reader);
	if (!accept(reader, ")"))
		fail(reader, "a length is a decimal number or a variable, as in 'text(8)' or "
			     "'text(key.size)'");
}

/* `at` follows the #. Returns the end of the reference. */
static const char *read_reference(const char *at, struct caption_piece *piece)
{
	struct reader reader = { .at = at + (*at == '{'), .braced = *at == '{' };

	read_path(&reader, &piece->path, false);
	if (reader.braced && accept(&reader, ":"))
		read_format(&reader, piece);
	if (reader.braced && !accept(&reader, "}")) {
		fail(&reader, "expected '}' after a parameter and its members");
		reader.at = strchrnul(reader.at, '}');
		reader.at += *reader.at != '\0';
	}
	piece->problem = reader.problem;
	return reader.at;
}

bool caption_next_piece(const char **caption, struct caption_piece *piece)
{
	const char *start = *caption;
	const char *at = start;

	*piece = (struct caption_piece){ 0 };
	while (*at && (at[0] != '#' || at[1] == '#'))
		at += *at == '#' ? 2 : 1;
	if (at == start && *at)
		at = read_reference(at + 1, piece);
	piece->text = span_between(start, at);
	*caption = at;
	return at > start;
}

void caption_read_operand(struct caption_span operand, struct caption_path *path)
{
	read_path(&(struct reader){ .at = operand.start, .braced = true }, path, true);
}
