#include "converters/writers/html/function_extent.h"

#include <glib.h>

#include "converters/names/shorten.h"

enum {
	RAW_END_BYTES = sizeof ")0123456789abcdef\""
};

struct brackets {
	int depth;
	bool has_body;
	bool has_equals;                   /* outside all brackets, as in "= default" */
	char skipped_until[RAW_END_BYTES]; /* what ends the open comment or raw string; or empty */
	int skipped_ifs;                   /* only one branch of each #if counts */
	bool takes_else;
	bool in_directive; /* the last line ended in a backslash */
	char last;         /* the last character of code, but for white space */
};

/* Returns the closing quote, or `quote` itself if there is none, as in the number 1'000. */
static const char *skip_quoted(const char *quote)
{
	for (const char *at = quote + 1; *at; at += *at == '\\' && at[1] ? 2 : 1)
		if (*at == *quote)
			return at;
	return quote;
}

static void scan_directive(struct brackets *brackets, const char *name)
{
	name += strspn(name, " \t");

	bool is_else = g_str_has_prefix(name, "el");

	if (!brackets->skipped_ifs) {
		brackets->takes_else = g_str_has_prefix(name, "if 0");
		brackets->skipped_ifs = is_else || brackets->takes_else;
	} else if (is_else && brackets->skipped_ifs == 1 && brackets->takes_else) {
		brackets->skipped_ifs = 0;
	} else {
		brackets->skipped_ifs +=
			g_str_has_prefix(name, "if") - g_str_has_prefix(name, "endif");
	}
}

/* Returns the last character that it has taken. */
static const char *scan_token(struct brackets *brackets, const char *at)
{
	if (g_str_has_prefix(at, "/*")) {
		g_strlcpy(brackets->skipped_until, "*/", RAW_END_BYTES);
		return at + 1;
	}
	if (g_str_has_prefix(at, "R\"")) {
		g_snprintf(brackets->skipped_until, RAW_END_BYTES, ")%.*s\"",
			   (int)strcspn(at + 2, "("), at + 2);
		return at + 1;
	}
	if (*at == '"' || *at == '\'')
		return skip_quoted(at);
	brackets->has_equals |= *at == '=' && !brackets->depth;
	brackets->has_body |= *at == '{';
	brackets->depth += !!strchr("({", *at) - !!strchr(")}", *at);
	if (!g_ascii_isspace(*at))
		brackets->last = *at;
	return at;
}

static void scan_line(struct brackets *brackets, const char *at)
{
	char *until = brackets->skipped_until;

	at += strspn(at, " \t");
	if (brackets->in_directive || (!*until && *at == '#')) {
		if (!brackets->in_directive)
			scan_directive(brackets, at + 1);
		brackets->in_directive = g_str_has_suffix(at, "\\");
		return;
	}
	while (*at && !brackets->skipped_ifs) {
		if (!*until && at[0] == '/' && at[1] == '/')
			return;
		if (!*until) {
			at = scan_token(brackets, at) + 1;
			continue;
		}
		if (!(at = strstr(at, until)))
			return;
		at += strlen(until);
		*until = 0;
	}
}

static char first_of(const char *line)
{
	return line ? line[strspn(line, " \t")] : 0;
}

/* After the braces of a default argument or of an initialiser, more of the function follows. */
static bool has_ended(const struct brackets *brackets, const char *next_line)
{
	if (brackets->depth > 0 || first_of(next_line) == ',' || first_of(next_line) == '{')
		return false;
	if (brackets->has_body)
		return brackets->last == '}' || brackets->last == ';';
	/* An old-style definition has declarations before its body. */
	return brackets->last == ';' && brackets->has_equals;
}

static bool spells_name(const char *line, const struct function *function)
{
	g_autofree char *name = name_ending(function, 1);
	g_autofree char *word = g_regex_escape_string(name, (int)strcspn(name, "<[("));
	g_autofree char *pattern = g_strdup_printf("(^|\\W)%s\\)?\\s*(<.*>\\s*)?\\(", word);

	if (g_str_has_prefix(name, "operator"))
		return strstr(line, "operator") || strchr(line, '[');
	return g_regex_match_simple(pattern, line, G_REGEX_RAW, 0);
}

uint32_t function_last_line(const struct source_file *file, const struct function *function)
{
	if (!function->line || function->line > file->line_count)
		return 0;

	const char *first = file->lines[function->line - 1];
	bool is_region = function->flags & FUNCTION_REGION;
	struct brackets brackets = { .depth = is_region, .has_body = is_region };

	if (!is_region && !spells_name(first, function)) {
		if (!g_regex_match_simple("^\\s*(static\\s+)?\\w+\\s*\\(", first, G_REGEX_RAW, 0))
			return 0;
		/* A macro has made the function, or only its heading, as TEST(a, b) { does. */
		if (!strchr(first, '{') && first_of(file->lines[function->line]) != '{')
			return function->line;
	}
	for (uint32_t line = function->line; line <= file->line_count; line++) {
		scan_line(&brackets, file->lines[line - 1]);
		if (has_ended(&brackets, file->lines[line]))
			return line;
	}
	return function->line;
}
