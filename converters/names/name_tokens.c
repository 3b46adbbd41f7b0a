#include "converters/names/name_tokens.h"

#include "common/format/glob.h"
#include "common/format/trace_format.h"

bool token_is(const struct token *token, const char *text)
{
	return token->length == strlen(text) && memcmp(token->text, text, token->length) == 0;
}

/* Whether the word and its :: are a namespace, as far as the spelling tells. */
static bool token_is_namespace(const struct token *token)
{
	const char *text = token->text;

	/* A lambda has no name but that of the function around it. */
	return token->kind == TOKEN_WORD && token[1].kind == TOKEN_SCOPE && *token[2].text != '{' &&
	       (g_ascii_islower(*text) || g_str_has_prefix(text, "__") || token_is(token, "_V2"));
}

static bool is_word_byte(char byte)
{
	return g_ascii_isalnum(byte) || byte & 0x80 || (byte && strchr("_$~{}#", byte));
}

static uint32_t noise_length(const char *at)
{
	static const char *const scopes[] = { "(anonymous namespace)::", "{anonymous}::",
					      "__cxx11::" };

	if (!*at || !strchr("({_[ ", *at))
		return 0;
	for (size_t i = 0; i < G_N_ELEMENTS(scopes); i++)
		if (g_str_has_prefix(at, scopes[i]))
			return strlen(scopes[i]);
	if (g_str_has_prefix(at, "[abi:"))
		return strcspn(at, "]") + (at[strcspn(at, "]")] == ']');
	return g_str_has_prefix(at, " >");
}

static struct token token_at(const char *name, const char *at)
{
	struct token token = { at, noise_length(at), TOKEN_OTHER, .span = 1 };

	if (token.length) {
		token.is_noise = true;
	} else if (is_word_byte(*at)) {
		token.kind = TOKEN_WORD;
		token.length = glob_operator_length(name, at);
		if (!token.length)
			while (is_word_byte(at[token.length]))
				token.length++;
	} else if (g_str_has_prefix(at, "::") || g_str_has_prefix(at, ", ")) {
		token.kind = *at == ':' ? TOKEN_SCOPE : TOKEN_COMMA;
		token.length = 2;
	} else {
		token.kind = *at ? TOKEN_OTHER : TOKEN_END;
		token.length = *at != '\0';
	}
	return token;
}

/* In an expression, < and > may be comparisons. Those stay TOKEN_OTHER. */
static void match_brackets(struct token *tokens)
{
	g_autoptr(GPtrArray) open = g_ptr_array_new();
	uint32_t depth = 0;

	for (struct token *token = tokens; token->kind != TOKEN_END; token++) {
		int sign = token->kind == TOKEN_OTHER && !token->is_noise ? *token->text : 0;

		if (sign == '<' || sign == '(')
			g_ptr_array_add(open, token);
		while (sign == ')' && open->len &&
		       *((struct token *)open->pdata[open->len - 1])->text == '<')
			open->len--;

		struct token *opening = open->len ? open->pdata[open->len - 1] : NULL;

		if (!opening || sign != (*opening->text == '<' ? '>' : ')'))
			continue;
		open->len--;
		opening->kind = TOKEN_OPEN;
		opening->span = token + 1 - opening;
		token->kind = TOKEN_CLOSE;
	}
	for (struct token *token = tokens; token->kind != TOKEN_END; token++) {
		depth -= token->kind == TOKEN_CLOSE;
		token->depth = depth;
		depth += token->kind == TOKEN_OPEN;
	}
}

static void mark_noise(struct token *first, uint32_t count)
{
	while (count--)
		first++->is_noise = true;
}

/* For a comma: the length of `, std::allocator<T>` and its like, or else 0. */
static uint32_t default_argument_span(const struct token *comma)
{
	static const char *const templates[] = { "allocator", "char_traits", "default_delete",
						 "equal_to",  "hash",        "less" };

	for (size_t i = 0; g_str_has_prefix(comma->text, ", std::") && i < G_N_ELEMENTS(templates);
	     i++) {
		if (!token_is(&comma[3], templates[i]) || comma[4].kind != TOKEN_OPEN)
			continue;

		const struct token *next = &comma[4] + comma[4].span;

		return next->kind == TOKEN_COMMA || next->is_noise ? next - comma : 0;
	}
	return 0;
}

static void find_noise(struct token *tokens, uint32_t inline_scopes)
{
	bool is_qualified = false, is_result = false;

	for (struct token *token = tokens; token->kind != TOKEN_END; token++) {
		if (token->kind == TOKEN_SCOPE && !token->depth) {
			if (inline_scopes & 1 && token > tokens && token[-1].kind == TOKEN_WORD)
				mark_noise(token - 1, 2);
			inline_scopes >>= 1;
		}
		/* The end of a result such as `int (&f<T>(T)) [6]`. */
		is_result = is_result ||
			    (!token->depth && token->kind == TOKEN_OTHER && token_is(token, ")"));
		token->is_noise |= is_result;
		if (token->is_noise)
			continue;
		if (token->kind == TOKEN_COMMA)
			mark_noise(token, default_argument_span(token));
		if (token->depth && !is_qualified && token_is_namespace(token))
			mark_noise(token, 2);
		/* People know basic_string<char> as string, and the streams likewise. */
		if (g_str_has_prefix(token->text, "basic_") && token[1].kind == TOKEN_OPEN &&
		    g_str_has_prefix(token[1].text, "<char, std::char_traits<char>")) {
			token->text += strlen("basic_");
			token->length -= strlen("basic_");
			mark_noise(token + 1, token[1].span);
		}
		is_qualified = token->kind == TOKEN_SCOPE;
	}
}

struct token *name_tokens(const char *name, uint32_t flags)
{
	GArray *tokens = g_array_new(FALSE, FALSE, sizeof(struct token));
	struct token token = { .text = name };

	do {
		token = token_at(name, token.text + token.length);
		g_array_append_val(tokens, token);
	} while (token.kind != TOKEN_END);
	match_brackets((struct token *)tokens->data);
	find_noise((struct token *)tokens->data, flags >> FUNCTION_INLINE_SCOPES_SHIFT);
	return (struct token *)g_array_free(tokens, FALSE);
}
