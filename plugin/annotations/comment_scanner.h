/* Finds the comments that hold tags, and the stretch of source that each of them is about. */
#ifndef CTRACE_COMMENT_SCANNER_H
#define CTRACE_COMMENT_SCANNER_H

#include "plugin/annotations/source_lexer.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
	COMMENT_MAX_REACHES = 16,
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
	 * The first function whose name lies here is the comment's. A reach runs up to a `{` or
	 * `;`, and a comment above an #if has one in each branch.
	 */
	struct source_span reaches[COMMENT_MAX_REACHES];
	size_t reach_count;
	/* The innermost #if or #else that decides whether the comment's subject is compiled. */
	size_t branch;
};

/* Start with the lexer's text and size, and zeros. */
struct comment_scanner {
	struct source_lexer lexer;
	size_t branches[COMMENT_MAX_NESTED_BRANCHES];
	size_t depth;
	bool after_statement;
};

bool comment_scanner_next(struct comment_scanner *scanner, struct tagged_comment *comment);

/* Where the branch that starts at offset `branch` ends. */
size_t comment_branch_end(const char *text, size_t size, size_t branch);

#ifdef __cplusplus
}
#endif

#endif
