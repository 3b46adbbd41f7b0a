#include "common/base/command_line.h"

#include <stdbool.h>
#include <string.h>

struct line {
	char *text;
	size_t length;
	size_t room;
};

static void put(struct line *line, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++, line->length++)
		if (line->length < line->room)
			line->text[line->length] = text[i];
}

static void put_argument(struct line *line, const char *argument)
{
	const char *plain =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=%@:,./";
	bool quoted = !*argument || argument[strspn(argument, plain)];

	put(line, "'", quoted);
	for (; *argument; argument++) {
		if (*argument == '\'')
			put(line, "'\\''", 4);
		else
			put(line, argument, 1);
	}
	put(line, "'", quoted);
}

void command_line_quote(char *text, size_t room, int argc, char *const *argv)
{
	struct line line = { text, 0, room };

	for (int i = 0; i < argc && argv[i] && line.length < room; i++) {
		put(&line, " ", i > 0);
		put_argument(&line, argv[i]);
	}
	put(&line, "", 1);
	if (line.length > room)
		memcpy(text + room - sizeof "...", "...", sizeof "...");
}

/* wordexp() would expand the globs. */
int command_line_next_word(const char **text, char *word, struct error *error)
{
	const char *blanks = " \t\r\n";
	const char *at = *text + strspn(*text, blanks);
	size_t length = 0;
	char quote = 0;

	if (!*at)
		return 0;
	for (; *at && (quote || !strchr(blanks, *at)); at++) {
		if (quote ? *at == quote : *at == '\'' || *at == '"') {
			quote = (char)(quote ? 0 : *at);
			continue;
		}
		if (!quote && *at == '\\' && at[1])
			at++;
		if (length == COMMAND_LINE_WORD_BYTES - 1)
			return error_set(error, 0, "a word is longer than %zu bytes", length);
		word[length++] = *at;
	}
	word[length] = 0;
	*text = at;
	return quote ? error_set(error, 0, "a quotation mark is not closed") : 1;
}
