/* Reads the tags in one comment: @ProfileGroup("a", "b") and its like. */
#ifndef CTRACE_TAG_PARSER_H
#define CTRACE_TAG_PARSER_H

#include <stdbool.h>
#include <stddef.h>

enum tag_kind {
	TAG_GROUP,
	TAG_CAPTION,
	TAG_ALIAS,
	TAG_HIGHLIGHT,
	TAG_SKIP,
	TAG_UNKNOWN,
};

struct tag_spelling {
	const char *tag; /* without the @ */
	const char *macro;
	const char *attribute;
	const char *arguments; /* an example */
};

extern const struct tag_spelling tag_spellings[TAG_UNKNOWN];

enum {
	TAG_MAX_TEXT_BYTES = 2048
};

struct tag {
	enum tag_kind kind;
	size_t start; /* of the @ */
	size_t name_end;
	const char *suggestion; /* for an unknown tag; may be NULL */
	const char *problem;    /* NULL unless it is malformed */
	size_t problem_at;
	char text[TAG_MAX_TEXT_BYTES + 1]; /* the arguments, comma-joined */
};

/* To initialise, set the text (from the first slash) and its size, and zero the rest. */
struct tag_parser {
	const char *text;
	size_t size;
	size_t at;
};

/* Passes over prose to the next tag. */
bool tag_parser_next(struct tag_parser *parser, struct tag *tag);

/* Returns false, and stays, unless a tag begins right here. */
bool tag_parser_read(struct tag_parser *parser, struct tag *tag);

void tag_parser_skip_blanks(struct tag_parser *parser);

/* A quick test of any text, up to a whole file. False means no tag, not even a mistyped one. */
bool tag_may_be_in(const char *text, size_t size);

/* Says what is wrong with one argument of a tag or macro, or returns NULL. */
const char *tag_argument_problem(enum tag_kind kind, const char *argument, size_t length);

#endif
