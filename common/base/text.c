#include "common/base/text.h"

#include <stdlib.h>
#include <string.h>

size_t text_decode(const char *text, uint32_t *code)
{
	const uint8_t *bytes = (const uint8_t *)text;
	uint8_t lead = bytes[0];

	*code = lead < 0x80 ? lead : TEXT_REPLACEMENT;
	if (lead < 0xc2 || lead > 0xf4)
		return 1;

	size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
	uint32_t value = lead & (0x7fU >> length);
	/*
	 * The second byte's range rules out overlong forms, surrogates and what lies past Unicode.
	 */
	uint8_t lowest = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
	uint8_t highest = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;

	for (size_t i = 1; i < length; i++) {
		if (bytes[i] < lowest || bytes[i] > highest)
			return i;
		value = value << 6 | (bytes[i] & 0x3f);
		lowest = 0x80;
		highest = 0xbf;
	}
	*code = value;
	return length;
}

bool text_is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

size_t text_length(const char *text)
{
	size_t characters = 0;

	for (uint32_t code; *text; text += text_decode(text, &code))
		characters++;
	return characters;
}

/* Each escape_STYLE() writes the escaped character, or returns false if it needs no escape. */

static bool escape_terminal(FILE *out, uint32_t code)
{
	if (!text_is_control(code))
		return false;
	if (code == '\n' || code == '\t' || code == '\r')
		fputs(code == '\n' ? "\\n" : code == '\t' ? "\\t" : "\\r", out);
	else
		fprintf(out, code < 0x80 ? "\\x%02x" : "\\u%04x", code);
	return true;
}

static bool escape_xml(FILE *out, uint32_t code)
{
	if (code == '<' || code == '>' || code == '&')
		fputs(code == '<' ? "&lt;" : code == '>' ? "&gt;" : "&amp;", out);
	else if (code == 0xfffe || code == 0xffff)
		fputs(TEXT_REPLACEMENT_UTF8, out);
	else if (code < 0x20 && code != '\n' && code != '\t' && code != '\r')
		fprintf(out, "&#%u;", 0x2400 + code);
	else if (code == '"' || code == '\'' || text_is_control(code))
		fprintf(out, "&#%u;", code);
	else
		return false;
	return true;
}

static bool escape_folded(FILE *out, uint32_t code)
{
	if (code != ';')
		return escape_terminal(out, code);
	fputs("\xef\xbc\x9b", out);
	return true;
}

static bool escape_markdown(FILE *out, uint32_t code)
{
	if (code >= 0x80 || !strchr("\\`*_[]<>|&~$@#!", (int)code))
		return escape_terminal(out, code);
	fprintf(out, "\\%c", (int)code);
	return true;
}

static bool escape_csv(FILE *out, uint32_t code)
{
	if (code != '"')
		return code != '\n' && code != '\t' && escape_terminal(out, code);
	fputs("\"\"", out);
	return true;
}

static bool (*const escapes[])(FILE *, uint32_t) = {
	[TEXT_TERMINAL] = escape_terminal, [TEXT_XML] = escape_xml, [TEXT_FOLDED] = escape_folded,
	[TEXT_MARKDOWN] = escape_markdown, [TEXT_CSV] = escape_csv,
};

void text_write(FILE *out, const char *text, enum text_style style)
{
	flockfile(out);
	if (style == TEXT_CSV)
		fputs(*text && strchr("=+-@\t\n", *text) ? "\"'" : "\"", out);
	while (*text) {
		uint32_t code;
		const char *next = text + text_decode(text, &code);

		if (code == TEXT_REPLACEMENT)
			fputs(TEXT_REPLACEMENT_UTF8, out);
		else if (!escapes[style](out, code))
			for (; text < next; text++)
				putc_unlocked(*text, out);
		text = next;
	}
	if (style == TEXT_CSV)
		putc_unlocked('"', out);
	funlockfile(out);
}

void text_write_line(FILE *out, const char *prefix, const char *text)
{
	fputs(prefix, out);
	text_write(out, text, TEXT_TERMINAL);
	fputc('\n', out);
}

void text_write_wrapped(FILE *out, const char *text, int indent, int width)
{
	for (int column = indent; *text; text += strspn(text, " \n")) {
		int length = strcspn(text, " \n");

		if (column > indent && column + 1 + length > width) {
			fprintf(out, "\n%*s", indent, "");
			column = indent;
		}
		column += fprintf(out, "%s%.*s", column > indent ? " " : "", length, text);
		text += length;
	}
	fputc('\n', out);
}

char *text_escape(const char *text, enum text_style style)
{
	char *escaped = NULL;
	size_t size;
	FILE *out = open_memstream(&escaped, &size);

	if (!out)
		return NULL;
	text_write(out, text, style);

	bool failed = ferror(out);

	if (fclose(out) == 0 && !failed)
		return escaped;
	free(escaped);
	return NULL;
}
