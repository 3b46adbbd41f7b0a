#include "plugin/annotations/source_lexer.h"

#include <string.h>

enum {
	MAX_RAW_DELIMITER_BYTES = 16
};

bool source_is_digit(char byte)
{
	return byte >= '0' && byte <= '9';
}

static bool is_blank(char byte)
{
	return byte == ' ' || byte == '\t' || byte == '\f' || byte == '\v';
}

bool source_is_word_byte(char byte)
{
	return source_is_digit(byte) || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') ||
	       byte == '_' || byte == '$' || byte & 0x80;
}

size_t source_line_break(const char *text, size_t size, size_t at)
{
	if (at >= size || (text[at] != '\r' && text[at] != '\n'))
		return 0;
	return text[at] == '\r' && at + 1 < size && text[at + 1] == '\n' ? 2 : 1;
}

static char byte_at(const struct source_lexer *lexer, size_t at)
{
	return at < lexer->size ? lexer->text[at] : '\0';
}

static bool pair_at(const struct source_lexer *lexer, size_t at, const char *pair)
{
	return byte_at(lexer, at) == pair[0] && byte_at(lexer, at + 1) == pair[1];
}

static size_t line_break(const struct source_lexer *lexer, size_t at)
{
	return source_line_break(lexer->text, lexer->size, at);
}

static size_t after_blanks(const struct source_lexer *lexer, size_t at)
{
	while (is_blank(byte_at(lexer, at)))
		at++;
	return at;
}

static size_t after_word(const struct source_lexer *lexer, size_t at)
{
	while (source_is_word_byte(byte_at(lexer, at)))
		at++;
	return at;
}

/* The length of a backslash that joins two lines. GCC allows blanks after it. */
static size_t splice(const struct source_lexer *lexer, size_t at)
{
	if (byte_at(lexer, at) != '\\')
		return 0;

	size_t end = after_blanks(lexer, at + 1);

	return line_break(lexer, end) ? end + line_break(lexer, end) - at : 0;
}

static size_t after_line_comments(const struct source_lexer *lexer, size_t at)
{
	for (;;) {
		while (at < lexer->size && !line_break(lexer, at))
			at += splice(lexer, at) ? splice(lexer, at) : 1;

		size_t next = after_blanks(lexer, at + line_break(lexer, at));

		/* A comment after code does not merge with the comments below it. */
		if (lexer->line_has_code || !pair_at(lexer, next, "//"))
			return at;
		at = next;
	}
}

static size_t after_text(const struct source_lexer *lexer, size_t at, const char *text, size_t size)
{
	const char *found = memmem(lexer->text + at, lexer->size - at, text, size);

	return found ? found - lexer->text + size : lexer->size;
}

/* An unclosed quote, as in `#error don't`, ends with its line. */
static size_t after_quoted(const struct source_lexer *lexer, size_t at)
{
	char quote = lexer->text[at++];

	while (at < lexer->size && !line_break(lexer, at)) {
		if (lexer->text[at] == quote)
			return at + 1;
		if (splice(lexer, at))
			at += splice(lexer, at);
		else
			at += lexer->text[at] == '\\' && at + 1 < lexer->size ? 2 : 1;
	}
	return at;
}

static size_t after_raw_string(const struct source_lexer *lexer, size_t quote)
{
	char closer[MAX_RAW_DELIMITER_BYTES + 2] = ")";

	for (size_t length = 1; length < sizeof(closer); length++) {
		closer[length] = byte_at(lexer, quote + length);
		if (closer[length] == '(') {
			closer[length] = '"';
			return after_text(lexer, quote + length, closer, length + 1);
		}
		if (strchr(" \")\r\n", closer[length]))
			break;
	}
	return after_quoted(lexer, quote);
}

bool source_token_is(const struct source_lexer *lexer, struct source_token token, const char *text)
{
	return token.end - token.start == strlen(text) &&
	       !memcmp(lexer->text + token.start, text, token.end - token.start);
}

static bool opens_raw_string(const struct source_lexer *lexer, struct source_token word)
{
	static const char *const prefixes[] = { "R", "LR", "uR", "UR", "u8R", NULL };

	for (const char *const *prefix = prefixes; byte_at(lexer, word.end) == '"' && *prefix;
	     prefix++)
		if (source_token_is(lexer, word, *prefix))
			return true;
	return false;
}

static void read_directive(struct source_lexer *lexer, struct source_token *token)
{
	static const struct directive {
		const char *name;
		enum source_token_kind kind;
	} directives[] = {
		{ "if", SOURCE_IF },
		{ "ifdef", SOURCE_IF },
		{ "ifndef", SOURCE_IF },
		{ "else", SOURCE_ELSE },
		{ "elif", SOURCE_ELSE },
		{ "elifdef", SOURCE_ELSE },
		{ "elifndef", SOURCE_ELSE },
		{ "endif", SOURCE_ENDIF },
		{ "define", SOURCE_DEFINE },
		{ "include", SOURCE_DEFINE },
		{ "line", SOURCE_LINE_DIRECTIVE },
		{ NULL, SOURCE_OTHER_DIRECTIVE },
	};
	struct source_token name = { .start = after_blanks(lexer, token->start + 1) };
	const struct directive *directive = directives;
	bool is_marker = source_is_digit(byte_at(lexer, name.start));

	name.end = is_marker ? name.start : after_word(lexer, name.start);
	while (directive->name && !source_token_is(lexer, name, directive->name))
		directive++;
	token->kind = is_marker ? SOURCE_LINE_DIRECTIVE : directive->kind;
	token->end = name.end;
	lexer->in_directive = true;
}

static void skip_space(struct source_lexer *lexer)
{
	for (;;) {
		lexer->at = after_blanks(lexer, lexer->at);
		if (splice(lexer, lexer->at)) {
			lexer->at += splice(lexer, lexer->at);
		} else if (line_break(lexer, lexer->at)) {
			lexer->at++;
			lexer->line_has_code = lexer->in_directive = false;
		} else {
			return;
		}
	}
}

static struct source_token any_token(struct source_lexer *lexer)
{
	skip_space(lexer);

	size_t at = lexer->at;
	char first = byte_at(lexer, at);
	struct source_token token = { SOURCE_PUNCTUATION, at, at + 1, !lexer->line_has_code,
				      false };

	if (at == lexer->size) {
		token.kind = SOURCE_END;
		token.end = at;
	} else if (pair_at(lexer, at, "//")) {
		token.kind = SOURCE_COMMENT;
		token.end = after_line_comments(lexer, at);
	} else if (pair_at(lexer, at, "/*")) {
		token.kind = SOURCE_COMMENT;
		token.end = after_text(lexer, at + 2, "*/", 2);
	} else if (first == '#' && token.starts_line) {
		read_directive(lexer, &token);
	} else if (first == '"' || first == '\'') {
		token.kind = SOURCE_LITERAL;
		token.end = after_quoted(lexer, at);
	} else if (source_is_digit(first)) {
		token.kind = SOURCE_NUMBER;
		token.end = after_word(lexer, at);
		while (byte_at(lexer, token.end) == '\'' &&
		       source_is_word_byte(byte_at(lexer, token.end + 1)))
			token.end = after_word(lexer, token.end + 1);
	} else if (source_is_word_byte(first)) {
		token.kind = SOURCE_WORD;
		token.end = after_word(lexer, at);
		if (opens_raw_string(lexer, token)) {
			token.kind = SOURCE_LITERAL;
			token.end = after_raw_string(lexer, token.end);
		}
	}
	token.in_directive = lexer->in_directive;
	lexer->line_has_code |= token.kind != SOURCE_COMMENT;
	lexer->at = token.end;
	return token;
}

static bool condition_is_zero(struct source_lexer ahead)
{
	struct source_token token = any_token(&ahead);

	if (!token.in_directive || !source_token_is(&ahead, token, "0"))
		return false;
	do
		token = any_token(&ahead);
	while (token.kind == SOURCE_COMMENT);
	return token.kind == SOURCE_END || token.starts_line;
}

struct source_token source_next_token(struct source_lexer *lexer)
{
	struct source_token token = any_token(lexer);

	while (token.kind == SOURCE_IF && condition_is_zero(*lexer)) {
		for (size_t depth = 1; depth && token.kind != SOURCE_END;) {
			token = any_token(lexer);
			depth += token.kind == SOURCE_IF;
			depth -= token.kind == SOURCE_ENDIF ||
				 (token.kind == SOURCE_ELSE && depth == 1);
		}
		/* What is left of the conditional starts at its #else. */
		if (token.kind == SOURCE_ELSE)
			token.kind = SOURCE_IF;
		else
			token = any_token(lexer);
	}
	return token;
}
