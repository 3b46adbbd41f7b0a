/* Not getopt_long(), whose state is the program's, nor wordexp(), which would expand globs. */
#include "runtime/settings.h"

#include <stdbool.h>
#include <string.h>

#include "converters/core/quantity.h"

enum {
	MAX_WORD_BYTES = 1024,
	LEAST_MAX_SIZE = 4096
};

static int take_max_size(struct settings *settings, const char *value, struct error *error)
{
	if (parse_size(value, &settings->max_size, error))
		return -1;
	if (settings->max_size < LEAST_MAX_SIZE)
		return error_set(error, 0, "'%s' is too small: a trace takes at least 4K", value);
	return 0;
}

static const struct setting {
	const char *name;
	bool has_value;
	int (*take)(struct settings *settings, const char *value, struct error *error);
} known_settings[] = {
	{ "--max-size", true, take_max_size },
};

static bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

/* Returns 1 for a word, 0 at the end, or -1. */
static int next_word(const char **text, char *word, struct error *error)
{
	const char *at = *text;
	size_t length = 0;
	char quote = 0;

	while (is_blank(*at))
		at++;
	if (!*at)
		return 0;
	for (; *at && (quote || !is_blank(*at)); at++) {
		if (quote ? *at == quote : *at == '\'' || *at == '"') {
			quote = (char)(quote ? 0 : *at);
			continue;
		}
		if (!quote && *at == '\\' && at[1])
			at++;
		if (length == MAX_WORD_BYTES - 1)
			return error_set(error, 0, "a word is longer than %zu bytes", length);
		word[length++] = *at;
	}
	word[length] = 0;
	*text = at;
	return quote ? error_set(error, 0, "a quotation mark is not closed") : 1;
}

static const struct setting *find_setting(const char *name)
{
	for (size_t i = 0; i < sizeof known_settings / sizeof *known_settings; i++)
		if (strcmp(known_settings[i].name, name) == 0)
			return &known_settings[i];
	return NULL;
}

static int take_option(struct settings *settings, char *word, const char **rest,
		       struct error *error)
{
	char *value = word;
	const struct setting *setting = find_setting(strsep(&value, "="));
	struct error cause;

	if (!setting)
		return error_set(error, 0, "'%s' is no option of the runtime's", word);
	if (value && !setting->has_value)
		return error_set(error, 0, "%s takes no value", setting->name);
	if (!value && setting->has_value) {
		int found = next_word(rest, word, error);

		if (found <= 0)
			return found ? -1 : error_set(error, 0, "%s needs a value", setting->name);
		value = word;
	}
	if (setting->take(settings, value, &cause))
		return error_set(error, 0, "%s: %s", setting->name, cause.message);
	return 0;
}

int settings_parse(struct settings *settings, const char *text, struct error *error)
{
	char word[MAX_WORD_BYTES];
	int found;

	while ((found = next_word(&text, word, error)) > 0)
		if (take_option(settings, word, &text, error))
			return -1;
	return found;
}
