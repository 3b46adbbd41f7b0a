#include "converters/writers/report/symbols.h"

#include "converters/analysis/match.h"

/* gprof goes by the line of a function's opening brace, but a trace has that of its name. */
enum {
	MAX_LINES_TO_BRACE = 8
};

struct symbol {
	const char *text;   /* as typed; it begins with the file */
	size_t file_length; /* 0 for any file */
	const char *rest;   /* what follows the colon */
};

static bool is_in_file(const struct function *function, const struct symbol *symbol)
{
	size_t length = symbol->file_length, whole = strlen(function->file);
	const char *tail = function->file + whole - MIN(length, whole);

	return !length || (length <= whole && memcmp(tail, symbol->text, length) == 0 &&
			   (tail == function->file || tail[-1] == '/'));
}

static bool matches_name(const struct function *function, const struct symbol *symbol)
{
	if (function_matches(function, symbol->text))
		return true;
	return is_in_file(function, symbol) &&
	       (*symbol->rest ? function_matches(function, symbol->rest) : symbol->file_length);
}

static int add_by_name(const struct run *run, const struct symbol *symbol, GHashTable *functions,
		       struct error *error)
{
	bool found = false;

	for (uint32_t i = 0; i < run->function_count; i++) {
		if (!matches_name(run->functions[i], symbol))
			continue;
		g_hash_table_add(functions, (void *)run->functions[i]->merged);
		found = true;
	}
	return found ? 0 : match_require_function(run, symbol->text, error);
}

static bool has_nearer_neighbour(const GPtrArray *near, const struct function *function)
{
	for (guint i = 0; i < near->len; i++) {
		const struct function *other = near->pdata[i];

		if (other->line > function->line && strcmp(other->path, function->path) == 0)
			return true;
	}
	return false;
}

static int add_by_line(const struct run *run, const struct symbol *symbol, uint64_t line,
		       GHashTable *functions, struct error *error)
{
	g_autoptr(GPtrArray) near = g_ptr_array_new();
	uint64_t least_distance = MAX_LINES_TO_BRACE;

	for (uint32_t i = 0; i < run->function_count; i++) {
		struct function *function = run->functions[i];

		if (!function->line || function->line > line ||
		    line - function->line > MAX_LINES_TO_BRACE || !is_in_file(function, symbol))
			continue;
		g_ptr_array_add(near, function);
		least_distance = MIN(least_distance, line - function->line);
	}
	if (!near->len)
		return error_set(error, 0,
				 "no function in the trace begins at '%s'; give the line of a "
				 "function's name or opening brace",
				 symbol->text);
	/* Between files, a name on the line before is as likely to be meant as one on the line. */
	for (guint i = 0; i < near->len; i++) {
		const struct function *function = near->pdata[i];

		if (line - function->line <= MAX(least_distance, 1) &&
		    !has_nearer_neighbour(near, function))
			g_hash_table_add(functions, (void *)function->merged);
	}
	return 0;
}

static int add_symbol(const struct run *run, const char *text, GHashTable *functions,
		      struct error *error)
{
	size_t before_colon = strcspn(text, ":");
	struct symbol symbol = { text, before_colon,
				 text + before_colon + (text[before_colon] == ':') };
	guint64 line;

	if (g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, &line, NULL))
		symbol.file_length = 0;
	else if (!g_ascii_string_to_unsigned(symbol.rest, 10, 0, UINT64_MAX, &line, NULL))
		return add_by_name(run, &symbol, functions, error);
	return add_by_line(run, &symbol, line, functions, error);
}

static int find_all(const struct run *run, const GPtrArray *symbols, GHashTable **functions,
		    struct error *error)
{
	if (!symbols)
		return 0;
	*functions = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < symbols->len; i++)
		if (add_symbol(run, symbols->pdata[i], *functions, error) < 0)
			return -1;
	return 0;
}

int symbols_find(const struct run *run, const struct symbol_choice *choice,
		 struct chosen_functions *chosen, struct error *error)
{
	if (find_all(run, choice->only, &chosen->only, error) < 0)
		return -1;
	return find_all(run, choice->without, &chosen->without, error);
}

void chosen_functions_clear(struct chosen_functions *chosen)
{
	g_clear_pointer(&chosen->only, g_hash_table_unref);
	g_clear_pointer(&chosen->without, g_hash_table_unref);
}
