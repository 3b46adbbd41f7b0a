/*
 * The matcher simulates a nondeterministic automaton: it keeps the set of places in the glob that
 * the text so far can reach. After an optional part of the text, such as template arguments, the
 * set is the union of the sets with and without that part.
 */
#include "common/format/glob.h"

#include <string.h>

#include "common/format/trace_format.h"

enum {
	/* Enough for a tag or an inline namespace within template arguments. */
	MAX_OPTIONAL_DEPTH = 2
};

struct matcher {
	const char *glob;
	size_t length;
	const char *text;
	bool is_function;
	uint32_t inline_scopes; /* a bit for each scope, outermost first */
};

static size_t prefix_length(const char *text, const char *prefix)
{
	size_t length = 0;

	while (prefix[length] && prefix[length] == text[length])
		length++;
	return prefix[length] ? 0 : length;
}

static bool is_word_byte(char byte)
{
	return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
	       (byte >= '0' && byte <= '9') || byte == '_' || byte == '$' || byte & 0x80;
}

size_t glob_operator_length(const char *text, const char *at)
{
	static const char *const signs[] = { "<=>", "<<=", ">>=", "->*", "<<", ">>",
					     "<=",  ">=",  "->",  "<",   ">" };
	size_t word = at > text && is_word_byte(at[-1]) ? 0 : prefix_length(at, "operator");

	for (size_t i = 0; word && i < sizeof signs / sizeof *signs; i++)
		if (prefix_length(at + word, signs[i]))
			return word + prefix_length(at + word, signs[i]);
	return 0;
}

/* Returns what follows the bracket that closes the < or ( at `at`; NULL if none does. */
static const char *after_brackets(const char *text, const char *at)
{
	size_t angles = 0, parentheses = 0;

	while (*at) {
		size_t skipped = glob_operator_length(text, at);

		if (!skipped) {
			/* Between parentheses, < and > may be comparisons. */
			parentheses += (*at == '(') - (*at == ')' && parentheses);
			angles += parentheses ? 0 : (*at == '<') - (*at == '>' && angles);
			if (!angles && !parentheses)
				return at + 1;
		}
		at += skipped ? skipped : 1;
	}
	return NULL;
}

struct glob_span glob_next(const char **list)
{
	const char *start = *list + strspn(*list, " \t"), *at = start;

	while (*at && *at != ',') {
		const char *closed = *at == '<' || *at == '(' ? after_brackets(start, at) : NULL;
		size_t skipped = at[0] == '\\' && at[1] ? 2 : glob_operator_length(start, at);

		at = closed ? closed : at + (skipped ? skipped : 1);
	}
	*list = *at ? at + 1 : NULL;
	while (at > start && (at[-1] == ' ' || at[-1] == '\t'))
		at--;
	return (struct glob_span){ start, at - start };
}

/* Reads one UTF-8 character, as a number that keeps their order. */
static uint32_t take_character(const char **at)
{
	uint32_t character = (unsigned char)*(*at)++;

	for (int more = character < 0xc0 ? 0 : 3; more && (**at & 0xc0) == 0x80; more--)
		character = character << 8 | (unsigned char)*(*at)++;
	return character;
}

static uint32_t take_literal(const char **at)
{
	*at += (*at)[0] == '\\' && (*at)[1];
	return take_character(at);
}

/* For `[:digit:]` and its like, returns the ends of their ranges and moves past; else NULL. */
static const char *take_class(const char **at)
{
	static const char *const classes[][2] = {
		{ "[:alnum:]", "09azAZ" },   { "[:alpha:]", "azAZ" },
		{ "[:digit:]", "09" },       { "[:lower:]", "az" },
		{ "[:upper:]", "AZ" },       { "[:xdigit:]", "09afAF" },
		{ "[:space:]", "  \t\r" },   { "[:blank:]", "  \t\t" },
		{ "[:punct:]", "!/:@[`{~" }, { "[:graph:]", "!~" },
		{ "[:print:]", " ~" },       { "[:cntrl:]", "\1\37\177\177" },
	};

	for (size_t i = 0; i < sizeof classes / sizeof *classes; i++) {
		if (prefix_length(*at, classes[i][0])) {
			*at += prefix_length(*at, classes[i][0]);
			return classes[i][1];
		}
	}
	return NULL;
}

/* `at` follows a [. Returns what follows the set, or NULL if the bracket is not closed. */
static const char *after_set(const char *at, uint32_t character, bool *matches)
{
	bool negated = *at == '!' || *at == '^', found = false;

	at += negated;
	for (const char *first = at; *at && (*at != ']' || at == first);) {
		const char *ranges = take_class(&at);
		uint32_t low = ranges ? 1 : take_literal(&at), high = ranges ? 0 : low;

		if (!ranges && at[0] == '-' && at[1] && at[1] != ']') {
			at++;
			high = take_literal(&at);
		}
		found |= character >= low && character <= high;
		for (; ranges && *ranges; ranges += 2)
			found |= character >= (uint32_t)ranges[0] &&
				 character <= (uint32_t)ranges[1];
	}
	*matches = found != negated;
	return *at ? at + 1 : NULL;
}

/* Returns what follows the glob's element at `at` if that matches the character; else NULL. */
static const char *after_element(const char *at, uint32_t character)
{
	bool matches = true;
	const char *end = *at == '?'   ? at + 1
			  : *at == '[' ? after_set(at + 1, character, &matches)
				       : NULL;

	if (end)
		return matches ? end : NULL;
	return take_literal(&at) == character ? at : NULL;
}

/* A star may match nothing. */
static void reach(const struct matcher *matcher, bool *places, size_t place)
{
	for (places[place] = true; matcher->glob[place] == '*';)
		places[++place] = true;
}

/* Updates the set from its end, so that no copy is needed. Returns whether any place is left. */
static bool advance(const struct matcher *matcher, bool *places, uint32_t character)
{
	bool is_alive = false;

	places[matcher->length] = false;
	for (size_t place = matcher->length; place--;) {
		const char *at = matcher->glob + place;

		if (!places[place])
			continue;

		const char *next = *at == '*' ? at : after_element(at, character);

		places[place] = false;
		if (next)
			reach(matcher, places, next - matcher->glob);
		is_alive |= next != NULL;
	}
	return is_alive;
}

static const char *after_module_name(const char *at)
{
	while (is_word_byte(*at) || *at == '.' || (at[0] == ':' && at[1] != ':'))
		at++;
	return at;
}

/* The length of the scope at `at` with its "::", if the flags say that it is an inline one. */
static size_t inline_scope_length(const struct matcher *matcher, const char *at)
{
	const char *scope = matcher->text;

	for (uint32_t scopes = matcher->inline_scopes; scopes && scope <= at; scopes >>= 1) {
		const char *end = strstr(scope, "::");

		if (!end || (scope == at && scopes & 1))
			return end ? end + 2 - at : 0;
		scope = end + 2;
	}
	return 0;
}

/* A lambda's or a local class's name has the parameters of the function around it. */
static const char *after_outer_parameters(const char *text, const char *at)
{
	const char *end = after_brackets(text, at);

	/* Qualifiers, as in `(int) const &::`. */
	while (end && (*end == ' ' || *end == '&' || (*end >= 'a' && *end <= 'z')))
		end++;
	return end && prefix_length(end, "::") ? end : NULL;
}

/* Returns the end of the part that begins at `at` and may be left out; NULL if none does. */
static const char *after_optional(const struct matcher *matcher, const char *at)
{
	static const char *const scopes[] = { "(anonymous namespace)::", "{anonymous}::",
					      "__cxx11::" };
	/* The demangler writes `operator< <int>`. */
	const char *bracket = at + (*at == ' ');

	if (*bracket == '<')
		return after_brackets(matcher->text, bracket);
	if (prefix_length(at, "[abi:"))
		return strchr(at, ']') ? strchr(at, ']') + 1 : NULL;
	if (*at == '@')
		return after_module_name(at + 1);
	for (size_t i = 0; i < sizeof scopes / sizeof *scopes; i++)
		if (prefix_length(at, scopes[i]))
			return at + prefix_length(at, scopes[i]);
	/* People know std::basic_string as std::string, and short names spell it so. */
	if (prefix_length(at, "basic_") && prefix_length(matcher->text, "std::") && at[-1] == ':')
		return at + strlen("basic_");
	if (*at == '(')
		return after_outer_parameters(matcher->text, at);

	size_t length = inline_scope_length(matcher, at);

	return length ? at + length : NULL;
}

/* Moves `places` over the text up to `end`. What lies before `plain_end` cannot be left out. */
static void consume(const struct matcher *matcher, bool *places, const char *at, const char *end,
		    int depth)
{
	const char *plain_end = depth ? at + 1 + (*at == ' ') : at;

	for (bool is_alive = true; is_alive && at < end;) {
		const char *optional_end = NULL;

		if (matcher->is_function && at >= plain_end) {
			plain_end = at + glob_operator_length(matcher->text, at);
			optional_end =
				depth < MAX_OPTIONAL_DEPTH ? after_optional(matcher, at) : NULL;
		}
		if (!optional_end || optional_end > end) {
			is_alive = advance(matcher, places, take_character(&at));
			continue;
		}

		bool with[matcher->length + 1];

		for (size_t place = 0; place <= matcher->length; place++)
			with[place] = places[place];
		consume(matcher, with, at, optional_end, depth + 1);
		for (size_t place = 0; place <= matcher->length; place++)
			places[place] |= with[place];
		at = optional_end;
	}
}

static bool is_spelled_out(const char *glob, const char *text)
{
	for (; *text; glob++, text++) {
		glob += glob[0] == '\\' && glob[1] == ',';
		if (*glob != *text)
			return false;
	}
	return !*glob;
}

static bool match(struct matcher matcher)
{
	matcher.length = strlen(matcher.glob);

	bool places[matcher.length + 1];

	for (size_t place = 0; place <= matcher.length; place++)
		places[place] = false;
	reach(&matcher, places, 0);
	consume(&matcher, places, matcher.text, matcher.text + strlen(matcher.text), 0);
	return *matcher.text &&
	       (places[matcher.length] || is_spelled_out(matcher.glob, matcher.text));
}

bool glob_matches(const char *glob, const char *text)
{
	return match((struct matcher){ .glob = glob, .text = text });
}

bool glob_matches_function(const char *glob, const struct glob_function *function)
{
	return *glob &&
	       (match((struct matcher){ .glob = glob,
					.text = function->bare_name,
					.is_function = true,
					.inline_scopes = function->flags >>
							 FUNCTION_INLINE_SCOPES_SHIFT }) ||
		glob_matches(glob, function->alias) || is_spelled_out(glob, function->name) ||
		is_spelled_out(glob, function->symbol));
}
