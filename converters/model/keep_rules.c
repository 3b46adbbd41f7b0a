#include "converters/model/keep_rules.h"

#include <sys/param.h>

#include "common/base/array.h"
#include "common/base/command_line.h"
#include "common/base/quantity.h"
#include "common/format/glob.h"

static bool add_rules(struct keep_rules *rules, char *value)
{
	struct error ignored;
	uint64_t slow_ns;
	size_t length;

	if (parse_glob_and_duration(value, &length, &slow_ns, &ignored) < 0)
		return true;
	value[length] = 0;
	for (const char *rest = value; rest;) {
		struct glob_span span = glob_next(&rest);

		if (!array_make_room(&rules->all, rules->count, sizeof *rules->all))
			return false;
		rules->all[rules->count] =
			(struct keep_rule){ strndup(span.start, span.length), slow_ns };
		if (!rules->all[rules->count].glob)
			return false;
		rules->count++;
	}
	return true;
}

/* The recorder has accepted the options, so there is nothing to complain of. */
bool keep_rules_parse(struct keep_rules *rules, const char *options)
{
	char word[COMMAND_LINE_WORD_BYTES];
	struct error ignored;

	*rules = (struct keep_rules){ 0 };
	while (command_line_next_word(&options, word, &ignored) > 0) {
		char *value = word;
		const char *name = strsep(&value, "=");
		bool is_keep_slow = strcmp(name, "--keep-slow") == 0;

		if (!is_keep_slow && strcmp(name, "--min-duration") != 0)
			continue;
		if (!value && command_line_next_word(&options, word, &ignored) <= 0)
			break;
		if (!is_keep_slow)
			parse_duration(value ?: word, &rules->min_duration_ns, &ignored);
		else if (!add_rules(rules, value ?: word))
			return false;
	}
	return true;
}

void keep_rules_clear(struct keep_rules *rules)
{
	for (uint32_t i = 0; i < rules->count; i++)
		free(rules->all[i].glob);
	free(rules->all);
	*rules = (struct keep_rules){ 0 };
}

uint64_t keep_rules_slow_ns(const struct keep_rules *rules, const struct function *function)
{
	uint64_t slow_ns = NEVER_SLOW;

	for (uint32_t i = 0; i < rules->count; i++)
		if (function_matches(function, rules->all[i].glob))
			slow_ns = MIN(slow_ns, rules->all[i].slow_ns);
	return slow_ns;
}
