/* Splits a caption as its author wrote it into text and references. */
#ifndef CTRACE_CAPTION_PARSER_H
#define CTRACE_CAPTION_PARSER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	CAPTION_MAX_SELECTORS = 15
};

struct caption_span {
	const char *start;
	size_t length;
};

enum caption_selector_kind {
	CAPTION_MEMBER,  /* .name or ->name */
	CAPTION_ELEMENT, /* [index] or [index of count] */
	CAPTION_SIZE,    /* .size() */
};

struct caption_selector {
	enum caption_selector_kind kind;
	struct caption_span object; /* all that comes before it */
	struct caption_span text;   /* the member's name, or the index as an operand */
	struct caption_span count;  /* an operand; empty if there is none */
};

/* A variable, and the way from it to a value. */
struct caption_path {
	struct caption_span text;
	struct caption_span root; /* a name or digits */
	uint64_t number;          /* the digits' value; a huge one is cut down */
	bool is_constant;         /* otherwise digits are a parameter's position */
	struct caption_selector selectors[CAPTION_MAX_SELECTORS];
	size_t selector_count;
};

struct caption_piece {
	struct caption_span text;   /* as written; `##` stays doubled */
	const char *problem;        /* NULL unless it is malformed */
	struct caption_path path;   /* its root is empty if the piece is text */
	struct caption_span format; /* the word after a colon */
	struct caption_span length; /* the operand in parentheses after that word */
};

/* Reads the piece at *caption and moves past it. False at the end. */
bool caption_next_piece(const char **caption, struct caption_piece *piece);

/* Reads an operand of a piece that has no problem. */
void caption_read_operand(struct caption_span operand, struct caption_path *path);

#endif
