/* Splits a caption as its author wrote it into text and references. */
#ifndef CTRACE_CAPTION_PARSER_H
#define CTRACE_CAPTION_PARSER_H

#include <stdbool.h>
#include <stddef.h>

enum {
	CAPTION_MAX_NAMES = 16
};

struct caption_span {
	const char *start;
	size_t length;
};

struct caption_piece {
	struct caption_span text; /* as written; `##` stays doubled */
	const char *problem;      /* NULL unless it is malformed */
	/* A reference has a parameter's name or number, then the members' names. Text has none. */
	struct caption_span names[CAPTION_MAX_NAMES];
	size_t name_count;
	unsigned position; /* the parameter's number, or 0 if it is named */
};

/* Reads the piece at *caption and moves past it. False at the end. */
bool caption_next_piece(const char **caption, struct caption_piece *piece);

#endif
