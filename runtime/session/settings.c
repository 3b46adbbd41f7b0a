/* Not getopt_long(), whose state is the program's, nor wordexp(), which would expand globs. */
#include "runtime/session/settings.h"

#include <stdbool.h>
#include <string.h>

#include "common/base/quantity.h"
#include "common/format/glob.h"
#include "common/format/trace_format.h"

enum {
	MAX_WORD_BYTES = 2048,
	LEAST_MAX_SIZE = 4096,
	LEAST_LAST_SIZE = 64 << 10
};

static int take_max_size(struct settings *settings, const char *value, struct error *error)
{
	if (parse_size(value, &settings->max_size, error))
		return -1;
	if (settings->max_size < LEAST_MAX_SIZE)
		return error_set(error, 0, "'%s' is too small: a trace takes at least 4K", value);
	return 0;
}

static int take_last(struct settings *settings, const char *value, struct error *error)
{
	if (parse_size(value, &settings->last_size, error))
		return -1;
	if (settings->last_size < LEAST_LAST_SIZE)
		return error_set(error, 0, "'%s' is too small: give at least 64K", value);
	return 0;
}

static int take_depth(struct settings *settings, const char *value, struct error *error)
{
	uint64_t depth;

	if (parse_count(value, 1, TRACE_MAX_DEPTH - 1, &depth, error))
		return -1;
	settings->depth = depth;
	return 0;
}

static int add_globs(struct globs *globs, const char *value, struct error *error)
{
	if (strlen(value) >= sizeof globs->text - globs->bytes)
		return error_set(error, 0, "the patterns take over %zu bytes", sizeof globs->text);
	for (const char *rest = value; rest;) {
		struct glob_span glob = glob_next(&rest);

		if (!glob.length)
			return error_set(error, 0, "a pattern is empty in '%s'", value);
		memcpy(globs->text + globs->bytes, glob.start, glob.length);
		globs->bytes += glob.length + 1;
	}
	return 0;
}

static int take_inside(struct settings *settings, const char *value, struct error *error)
{
	return add_globs(&settings->inside, value, error);
}

static int take_not_inside(struct settings *settings, const char *value, struct error *error)
{
	return add_globs(&settings->not_inside, value, error);
}

/* One that takes no value sets a flag. */
static const struct setting {
	const char *name;
	int (*take)(struct settings *settings, const char *value, struct error *error);
	size_t flag_offset;
} known_settings[] = {
	{ "--max-size", take_max_size, 0 },
	{ "--last", take_last, 0 },
	{ "--depth", take_depth, 0 },
	{ "--inside", take_inside, 0 },
	{ "--not-inside", take_not_inside, 0 },
	{ "--summary", NULL, offsetof(struct settings, summary) },
	{ "--memory", NULL, offsetof(struct settings, memory) },
	{ "--cpu", NULL, offsetof(struct settings, cpu) },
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
		return error_set(error, 0, "'%s' is no option here", word);
	if (value && !setting->take)
		return error_set(error, 0, "%s takes no value", setting->name);
	if (!setting->take) {
		*(bool *)((char *)settings + setting->flag_offset) = true;
		return 0;
	}
	if (!value) {
		int found = next_word(rest, word, error);

		if (found <= 0)
			return found ? -1 : error_set(error, 0, "%s needs a value", setting->name);
		value = word;
	}
	if (setting->take(settings, value, &cause))
		return error_set(error, 0, "%s: %s", setting->name, cause.message);
	return 0;
}

static const char *conflict_in(const struct settings *settings)
{
	if (settings->summary && settings->last_size)
		return "--summary does not go with --last: a summary has no older calls to drop";
	if (settings->summary && settings->cpu)
		return "--summary does not go with --cpu, which needs the times of single calls";
	if (settings->last_size && settings->cpu)
		return "--last does not go with --cpu: context switches are kept whole";
	if (settings->last_size > settings->max_size)
		return "--last is larger than --max-size, which would stop the recording first";
	return NULL;
}

int settings_parse(struct settings *settings, const char *text, struct error *error)
{
	char word[MAX_WORD_BYTES];
	int found;

	while ((found = next_word(&text, word, error)) > 0)
		if (take_option(settings, word, &text, error))
			return -1;
	if (!found && conflict_in(settings))
		return error_set(error, 0, "%s", conflict_in(settings));
	return found;
}
