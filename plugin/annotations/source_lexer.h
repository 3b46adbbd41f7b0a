/* Splits C or C++ source into just enough tokens to tell where its comments stand. */
#ifndef CTRACE_SOURCE_LEXER_H
#define CTRACE_SOURCE_LEXER_H

#include <stdbool.h>
#include <stddef.h>

enum source_token_kind {
	SOURCE_END,
	SOURCE_COMMENT, /* `//` comments on consecutive lines are one */
	SOURCE_WORD,
	SOURCE_NUMBER,
	SOURCE_LITERAL,
	SOURCE_PUNCTUATION, /* one character */
	/* A directive's `#` and name. Its other tokens follow. */
	SOURCE_IF,
	SOURCE_ELSE, /* #elif too */
	SOURCE_ENDIF,
	SOURCE_DEFINE, /* #include too */
	SOURCE_LINE_DIRECTIVE,
	SOURCE_OTHER_DIRECTIVE,
};

struct source_token {
	enum source_token_kind kind;
	size_t start;
	size_t end;
	bool starts_line; /* only blanks and comments precede it */
	bool in_directive;
};

/* To initialise, set the text and its size, and zero the rest. Copy a lexer to look ahead. */
struct source_lexer {
	const char *text;
	size_t size;
	size_t at;
	bool line_has_code;
	bool in_directive;
};

/* Leaves out what lies under `#if 0`. */
struct source_token source_next_token(struct source_lexer *lexer);

bool source_token_is(const struct source_lexer *lexer, struct source_token token, const char *text);

/* The length of the LF, CRLF or CR at `at`, or 0. */
size_t source_line_break(const char *text, size_t size, size_t at);

bool source_is_digit(char byte);
bool source_is_word_byte(char byte);

#endif
