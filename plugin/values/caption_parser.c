#include "plugin/values/caption_parser.h"

#include <string.h>

#include "plugin/annotations/source_lexer.h"

enum {
	BEYOND_ANY_POSITION = 100000
};

/* Outside braces a name must be ASCII, since many languages put no space before the next word. */
static const char *after_name(const char *at, bool braced)
{
	if (source_is_digit(*at))
		return at;
	while (source_is_word_byte(*at) && (braced || (!(*at & 0x80) && *at != '$')))
		at++;
	return at;
}

static const char *after_position(const char *at, unsigned *position)
{
	for (; source_is_digit(*at); at++)
		if (*position < BEYOND_ANY_POSITION)
			*position = *position * 10 + (*at - '0');
	return at;
}

static const char *after_blanks(const char *at, bool braced)
{
	return braced ? at + strspn(at, " \t") : at;
}

/* Rejects `[i]` and `()` after a reference, which look like C but would be shown as plain text. */
static const char *problem_after_reference(const char *at)
{
	const char *index = at + 1, *end = index;

	while (*at == '[' && source_is_word_byte(*end))
		end++;
	if (*at == '[' && end > index && *end == ']')
		return "an element cannot be shown; if the brackets are meant as text, end the "
		       "reference before them, as in '#{name}[1]'";
	if (at[0] == '(' && at[1] == ')')
		return "a function cannot be called; if the parentheses are meant as text, end the "
		       "reference before them, as in '#{name}()'";
	return NULL;
}

/* `at` follows the #. Returns the end of the reference. */
static const char *read_reference(const char *at, struct caption_piece *piece)
{
	bool braced = *at == '{';
	const char *name = after_blanks(at + braced, braced);
	const char *end = source_is_digit(*name) ? after_position(name, &piece->position)
						 : after_name(name, braced);

	if (end == name)
		piece->problem = "expected a parameter's name or number after '#'; a plain '#' is "
				 "written '##'";
	else if (source_is_digit(*name) && !piece->position)
		piece->problem = "parameters count from 1";

	for (at = end; end > name; end = after_name(name, braced)) {
		if (piece->name_count == CAPTION_MAX_NAMES)
			piece->problem = "it names too many members";
		else
			piece->names[piece->name_count++] =
				(struct caption_span){ name, end - name };
		at = after_blanks(end, braced);

		/* A dot or an arrow with no name after it is plain text. */
		size_t joint = *at == '.' ? 1 : strncmp(at, "->", 2) ? 0 : 2;

		if (!joint)
			break;
		name = after_blanks(at + joint, braced);
	}
	if (!braced && !piece->problem && (*at == '[' || piece->name_count > 1))
		piece->problem = problem_after_reference(at);
	if (!braced)
		return at;
	if (*at != '}' && !piece->problem)
		piece->problem = "expected '}' after a parameter and its members";
	at = strchrnul(at, '}');
	return *at ? at + 1 : at;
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
	piece->text = (struct caption_span){ start, at - start };
	*caption = at;
	return at > start;
}
