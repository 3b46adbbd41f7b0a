/* Finds the comments that hold tags, and the ranges of source in which their functions may be. */
#ifndef CTRACE_COMMENT_SCANNER_H
#define CTRACE_COMMENT_SCANNER_H

#include "plugin/annotations/source_lexer.h"

enum {
	COMMENT_MAX_RANGES = 16,
	COMMENT_MAX_NESTED_BRANCHES = 64,
};

#define COMMENT_NO_BRANCH ((size_t)-1)

struct source_span {
	size_t start;
	size_t end;
};

struct tagged_comment {
	struct source_span text;
	/*
	 * The comment belongs to the first function whose name is in one of these ranges. A range
	 * ends at a `{` or `;`. A comment above an #if has a range in each branch.
	 */
	struct source_span ranges[COMMENT_MAX_RANGES];
	size_t range_count;
	/* The innermost #if or #else that decides whether the comment's subject is compiled. */
	size_t branch;
};

/* To initialise, set the lexer's text and size, and zero the rest. */
struct comment_scanner {
	struct source_lexer lexer;
	size_t branches[COMMENT_MAX_NESTED_BRANCHES];
	size_t depth;
	bool after_statement;
};

bool comment_scanner_next(struct comment_scanner *scanner, struct tagged_comment *comment);

/* Where the branch that starts at offset `branch` ends. */
size_t comment_branch_end(const char *text, size_t size, size_t branch);

#endif
