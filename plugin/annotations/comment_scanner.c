#include "plugin/annotations/comment_scanner.h"

#include "plugin/annotations/tag_parser.h"

/* Follows the tokens of a declaration up to its body or its end. */
struct declaration {
	size_t depth;  /* in brackets of any kind */
	size_t angles; /* unclosed `<` outside them */
	bool after_requires;
};

static struct source_token next_code(struct source_lexer *lexer)
{
	struct source_token token;

	do
		token = source_next_token(lexer);
	while (token.kind == SOURCE_COMMENT);
	return token;
}

static bool is_directive(struct source_token token)
{
	return token.kind >= SOURCE_IF;
}

/* Braces in `<int N = int{ 1 }>` or `requires (T t) { … }` do not open the function's body. */
static bool ends_declaration(struct declaration *declaration, const struct source_lexer *lexer,
			     struct source_token token)
{
	char mark = token.kind == SOURCE_PUNCTUATION ? lexer->text[token.start] : '\0';
	bool after_requires = declaration->after_requires;

	if (!declaration->depth && mark != '(')
		declaration->after_requires = source_token_is(lexer, token, "requires");
	switch (mark) {
	case '{':
		if (!declaration->depth && !declaration->angles && !after_requires)
			return true;
		/* fall through */
	case '(':
	case '[':
		declaration->depth++;
		return false;
	case '}':
	case ')':
	case ']':
		return !declaration->depth--;
	case '<':
		declaration->angles += !declaration->depth;
		return false;
	case '>':
		declaration->angles -= !declaration->depth && declaration->angles;
		return false;
	default:
		return mark == ';' && !declaration->depth;
	}
}

static size_t branch_at(const struct comment_scanner *scanner, size_t depth)
{
	if (depth > COMMENT_MAX_NESTED_BRANCHES)
		depth = COMMENT_MAX_NESTED_BRANCHES;
	return depth ? scanner->branches[depth - 1] : COMMENT_NO_BRANCH;
}

static void follow_branches(struct comment_scanner *scanner, struct source_token token)
{
	if (token.kind == SOURCE_IF)
		scanner->depth++;
	else if (token.kind == SOURCE_ENDIF && scanner->depth)
		scanner->depth--;
	if ((token.kind == SOURCE_IF || token.kind == SOURCE_ELSE) && scanner->depth &&
	    scanner->depth <= COMMENT_MAX_NESTED_BRANCHES)
		scanner->branches[scanner->depth - 1] = token.start;
}

/* Returns the start of the next branch that is an alternative to the present one, or 0. */
static size_t skip_to_alternative(struct comment_scanner *ahead, size_t outer_depth)
{
	for (size_t depth = ahead->depth; depth > outer_depth;) {
		struct source_token token = next_code(&ahead->lexer);

		follow_branches(ahead, token);
		if (token.kind == SOURCE_END)
			break;
		if (token.kind == SOURCE_ELSE && ahead->depth == depth)
			return token.start;
		if (ahead->depth < depth)
			depth = ahead->depth;
	}
	return 0;
}

static void find_ranges(const struct comment_scanner *scanner, struct tagged_comment *comment)
{
	struct comment_scanner ahead = *scanner;
	struct declaration declaration = { 0 };
	size_t start = comment->text.end;
	bool saw_code = false;

	while (start && comment->range_count < COMMENT_MAX_RANGES) {
		struct source_token token = next_code(&ahead.lexer);
		bool leaves_branch = (token.kind == SOURCE_ELSE || token.kind == SOURCE_ENDIF) &&
				     ahead.depth == scanner->depth;
		bool ends =
			leaves_branch || token.kind == SOURCE_END || token.kind == SOURCE_DEFINE;

		if (!token.in_directive) {
			saw_code = true;
			ends |= ends_declaration(&declaration, &ahead.lexer, token);
		}
		if (!ends) {
			follow_branches(&ahead, token);
			if (token.kind == SOURCE_ELSE)
				declaration = (struct declaration){ 0 };
			continue;
		}
		/* A comment alone in its branch has no function, whichever branch is taken. */
		if (!comment->range_count)
			comment->branch = branch_at(
				&ahead, ahead.depth - (leaves_branch && !saw_code && ahead.depth));
		comment->ranges[comment->range_count++] =
			(struct source_span){ start, token.start };
		declaration = (struct declaration){ 0 };
		start = skip_to_alternative(&ahead, scanner->depth);
	}
}

/* A comment at the end of a statement's line describes that statement, not the next one. */
static bool trails_statement(const struct comment_scanner *scanner, struct source_token comment)
{
	struct source_lexer ahead = scanner->lexer;

	return !comment.starts_line && scanner->after_statement && next_code(&ahead).starts_line;
}

bool comment_scanner_next(struct comment_scanner *scanner, struct tagged_comment *comment)
{
	struct source_lexer *lexer = &scanner->lexer;
	struct source_token token;

	while ((token = source_next_token(lexer)).kind != SOURCE_END) {
		if (is_directive(token)) {
			follow_branches(scanner, token);
		} else if (token.kind != SOURCE_COMMENT) {
			scanner->after_statement = source_token_is(lexer, token, ";") ||
						   source_token_is(lexer, token, "}");
		} else if (tag_may_be_in(lexer->text + token.start, token.end - token.start)) {
			*comment = (struct tagged_comment){
				.text = { token.start, token.end },
				.branch = branch_at(scanner, scanner->depth),
			};
			if (!token.in_directive && !trails_statement(scanner, token))
				find_ranges(scanner, comment);
			return true;
		}
	}
	return false;
}

size_t comment_branch_end(const char *text, size_t size, size_t branch)
{
	struct source_lexer lexer = { .text = text, .size = size, .at = branch };
	struct source_token token = source_next_token(&lexer);

	for (size_t depth = 1; depth && token.kind != SOURCE_END;) {
		token = source_next_token(&lexer);
		depth += token.kind == SOURCE_IF;
		depth -= token.kind == SOURCE_ENDIF || (token.kind == SOURCE_ELSE && depth == 1);
	}
	return token.start;
}
