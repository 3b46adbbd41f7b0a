/* Splits a C++ name, as the demangler spells it, into tokens. Any text is safe. */
#ifndef CTRACE_NAME_TOKENS_H
#define CTRACE_NAME_TOKENS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum token_kind {
	TOKEN_WORD,  /* also `operator<<`, and the two halves of `{lambda(int)#1}` */
	TOKEN_SCOPE, /* :: */
	TOKEN_OPEN,  /* a < or ( that is closed */
	TOKEN_CLOSE,
	TOKEN_COMMA,
	TOKEN_OTHER,
	TOKEN_END /* one follows the last token */
};

struct token {
	const char *text;
	uint32_t length;
	enum token_kind kind;
	uint32_t depth; /* of the brackets around it */
	uint32_t span;  /* 1; for TOKEN_OPEN, the tokens up to and with its closing bracket */
	/* It says little, and goes without a trace: an ABI tag, or a default argument. */
	bool is_noise;
	uint32_t step; /* 0; free for the caller to use */
};

/* `flags` are the function's. Returns an array to g_free(). */
struct token *name_tokens(const char *name, uint32_t flags);

bool token_is(const struct token *token, const char *text);

#endif
