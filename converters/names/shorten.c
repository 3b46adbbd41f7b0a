/*
 * A name is shortened by choosing the tokens to show. The scopes and the outermost brackets always
 * show. Each further step adds some tokens, and is taken back if they make the name too long.
 */
#include "converters/names/shorten.h"

#include "common/base/text.h"
#include "converters/names/name_tokens.h"

#define ELLIPSIS "…"

enum {
	MOST_OWN_TYPES = 3
};

struct draft {
	struct token *tokens; /* a token shows if it has a step */
	uint32_t step;
	GString *text;
};

const char *name_without_result(const struct function *function)
{
	const char *name = function->name, *at = strstr(name, function->bare_name);

	/* In `budget<T> get<T>(T)`, the first is a part of another word. */
	while (at && at > name && !strchr(" &*(", at[-1]))
		at = strstr(at + 1, function->bare_name);
	return at ?: name;
}

/* Returns the length. */
static size_t render(const struct draft *draft)
{
	bool has_gap = false;

	g_string_truncate(draft->text, 0);
	for (const struct token *token = draft->tokens; token->kind != TOKEN_END; token++) {
		if (token->is_noise)
			continue;
		if (token->step)
			g_string_append_len(draft->text, token->text, token->length);
		else if (!has_gap)
			g_string_append(draft->text, ELLIPSIS);
		has_gap = !token->step;
	}
	return text_length(draft->text->str);
}

/* Shows these tokens, but not what lies within their brackets. */
static void show(struct draft *draft, struct token *first, const struct token *end)
{
	draft->step++;
	for (struct token *token = first; token < end; token += token->span) {
		token->step = token->step ?: draft->step;
		token[token->span - 1].step = token->step;
	}
}

static bool show_if_room(struct draft *draft, struct token *first, const struct token *end)
{
	size_t room = MAX(render(draft), SHORT_NAME_CHARACTERS);

	show(draft, first, end);
	if (render(draft) <= room)
		return true;
	for (struct token *token = first; token < end; token++)
		token->step = token->step == draft->step ? 0 : token->step;
	return false;
}

static bool ends_argument(const struct token *token, uint32_t depth)
{
	return token->depth < depth || (token->depth == depth && token->kind == TOKEN_COMMA);
}

static void show_noise(struct token *token)
{
	for (bool is_first = true; token->is_noise; token++, is_first = false)
		token->is_noise = !is_first && token_is(token, " ") && token[1].kind == TOKEN_CLOSE;
}

/* Shows the argument that has the byte `at`, or those on both sides of a comma. */
static void show_difference(struct draft *draft, const char *at, bool with_noise)
{
	struct token *token = draft->tokens;

	while (token->kind != TOKEN_END && token[1].text <= at)
		token++;
	if (token->kind == TOKEN_CLOSE)
		token -= 1 + token_is(token - 1, " ");
	if (with_noise)
		show_noise(token);

	uint32_t depth = token->depth;
	struct token *first = token, *end = token + 1;

	if (!depth)
		return;
	while (!ends_argument(first - 1, depth))
		first--;
	while (!ends_argument(end, depth))
		end++;
	show(draft, first, end);
}

static bool is_foreign(const struct token *word, const struct token *library)
{
	static const char *const words[] = { "std",   "void",     "bool",     "char",    "wchar_t",
					     "short", "int",      "long",     "signed",  "unsigned",
					     "float", "double",   "const",    "true",    "false",
					     "auto",  "volatile", "decltype", "restrict" };

	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		if (token_is(word, words[i]))
			return true;
	return *word->text == '_' || g_ascii_isdigit(*word->text) ||
	       (library && word->length == library->length &&
		memcmp(word->text, library->text, word->length) == 0);
}

/* An ABI tag or an anonymous namespace is one token of TOKEN_OTHER. */
static bool joins_words(const struct token *token)
{
	return token->kind == TOKEN_SCOPE || (token->kind == TOKEN_OTHER && token->length > 1);
}

static bool begins_type(const struct token *token)
{
	const struct token *before = token - 1;

	if (!token->depth || token->kind != TOKEN_WORD || *token->text == '#')
		return false;
	while (before->kind == TOKEN_OTHER && joins_words(before))
		before--;
	return before->kind != TOKEN_SCOPE;
}

/*
 * Among a template's arguments, the program's own types say most. So they do among the parameters
 * of a library's function; `library` is then its namespace.
 */
static void show_own_types(struct draft *draft, const struct token *library)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (struct token *token = draft->tokens, *end;
	     token->kind != TOKEN_END && g_hash_table_size(seen) < MOST_OWN_TYPES; token = end) {
		end = token + 1;
		if (token->kind == TOKEN_OPEN && *token->text == '(' && !token->depth && !library)
			end = token + token->span;
		if (!begins_type(token) || is_foreign(token, library))
			continue;
		while (end->kind == TOKEN_WORD || end->kind == TOKEN_OPEN || joins_words(end))
			end += end->span;
		if (g_hash_table_add(seen, g_strndup(token->text, end->text - token->text)))
			show_if_room(draft, token, end);
	}
}

static void show_first_parameters(struct draft *draft, struct token *open)
{
	for (struct token *first = open + 1, *end = first; end->kind != TOKEN_CLOSE;
	     end += end->span) {
		if (end->kind != TOKEN_COMMA)
			continue;
		if (!show_if_room(draft, first, end + 1))
			return;
		first = end + 1;
	}
}

/* Opens the brackets that show, the outer ones first. */
static void show_arguments(struct draft *draft)
{
	bool has_deeper = true;

	for (uint32_t depth = 0; has_deeper && depth < SHORT_NAME_CHARACTERS; depth++) {
		has_deeper = false;
		for (struct token *token = draft->tokens; token->kind != TOKEN_END; token++) {
			if (token->kind != TOKEN_OPEN || !token->step || token->is_noise)
				continue;
			has_deeper = has_deeper || token->depth >= depth;
			if (token->depth == depth &&
			    !show_if_room(draft, token + 1, token + token->span - 1) &&
			    *token->text == '(')
				show_first_parameters(draft, token);
		}
	}
}

static char *cut_middle(const char *text)
{
	size_t length = text_length(text), half = MOST_SHORT_NAME_CHARACTERS / 2;
	const char *head_end = text, *tail = text;
	uint32_t code;

	if (length <= MOST_SHORT_NAME_CHARACTERS)
		return g_strdup(text);
	for (size_t i = 0; i < length - half; i++) {
		tail += text_decode(tail, &code);
		head_end = i + 1 < half ? tail : head_end;
	}
	return g_strdup_printf("%.*s" ELLIPSIS "%s", (int)(head_end - text), text, tail);
}

char *name_shorten(const struct function *function, const uint32_t *differences, uint32_t count)
{
	if (*function->alias || function->flags & FUNCTION_REGION)
		return cut_middle(function->name);

	const char *name = name_without_result(function);
	g_autofree struct token *tokens = name_tokens(name, function->flags);
	g_autoptr(GString) text = g_string_new(NULL);
	struct draft draft = { tokens, .text = text };
	struct token *end = tokens;

	while (end->kind != TOKEN_END)
		end++;
	show(&draft, tokens, end);
	/* A difference comes a second time if it lies in the noise alone. */
	for (uint32_t i = 0; i < count; i++)
		show_difference(&draft, name + differences[i],
				i && differences[i] == differences[i - 1]);
	if (render(&draft) <= MOST_SHORT_NAME_CHARACTERS) {
		show_own_types(&draft, function->flags & FUNCTION_SYSTEM ? tokens : NULL);
		show_arguments(&draft);
		render(&draft);
	}
	return cut_middle(text->str);
}

/* The qualified name's scopes, without what stands in brackets. */
static GPtrArray *plain_scopes(const struct function *function)
{
	GPtrArray *scopes = g_ptr_array_new_with_free_func(g_free);
	g_autofree struct token *tokens = name_tokens(function->bare_name, function->flags);
	GString *scope = g_string_new(NULL);

	for (const struct token *token = tokens; token->kind != TOKEN_END; token += token->span) {
		if (token->is_noise)
			continue;
		if (token->kind == TOKEN_SCOPE) {
			g_ptr_array_add(scopes, g_strdup(scope->str));
			g_string_truncate(scope, 0);
		} else if (token->kind != TOKEN_OPEN) {
			g_string_append_len(scope, token->text, token->length);
		} else if (token > tokens && token_is(token - 1, "operator")) {
			g_string_append(scope, "()");
		}
	}
	g_ptr_array_add(scopes, g_strchomp(g_string_free(scope, FALSE)));
	return scopes;
}

char *name_ending(const struct function *function, unsigned count)
{
	if (function->flags & FUNCTION_REGION)
		return cut_middle(function->source_name);

	g_autoptr(GPtrArray) scopes = plain_scopes(function);
	guint first = scopes->len - MIN(count, scopes->len);

	/* A lambda is known by the function around it. */
	while (count > 1 && first && *(char *)scopes->pdata[first] == '{')
		first--;
	g_ptr_array_add(scopes, NULL);

	g_autofree char *joined = g_strjoinv("::", (char **)scopes->pdata + first);

	return cut_middle(joined);
}

char *name_plain(const struct function *function)
{
	return name_ending(function, UINT_MAX);
}
