/* Users' text, made safe for the place where it is shown. Nothing here depends on the locale. */
#ifndef CTRACE_TEXT_H
#define CTRACE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define TEXT_REPLACEMENT 0xfffdU
#define TEXT_REPLACEMENT_UTF8 "\xef\xbf\xbd"

/* In every style, invalid UTF-8 becomes U+FFFD. */
enum text_style {
	TEXT_TERMINAL, /* one line: controls are spelled \n, \t, \x1b, \u202e */
	TEXT_XML,    /* content or attribute; controls that XML forbids become U+2400's pictures */
	TEXT_FOLDED, /* as for a terminal, and ';' becomes the full-width U+FF1B */
	TEXT_MARKDOWN, /* as for a terminal, and no markup: fit for a table's cell */
	TEXT_CSV,      /* one whole field, quoted; a ' goes before what would start a formula */
};

void text_write(FILE *out, const char *text, enum text_style style);

/* Writes `prefix` as it is, `text` escaped for a terminal, and a newline. */
void text_write_line(FILE *out, const char *prefix, const char *text);

/* Ends a line that has `indent` columns so far with our own ASCII text, wrapped to that column. */
void text_write_wrapped(FILE *out, const char *text, int indent, int width);

/* Like text_write(), but returns a string to free(), or NULL when out of memory. */
char *text_escape(const char *text, enum text_style style);

/*
 * Decodes the character at `text` and returns its length in bytes. For invalid UTF-8 it gives
 * TEXT_REPLACEMENT, and consumes the longest prefix of a valid character, or else one byte.
 */
size_t text_decode(const char *text, uint32_t *code);

/* Whether the character moves a terminal's cursor, breaks a line or reorders the text around it. */
bool text_is_control(uint32_t code);

/* Characters, not bytes: for padding a column. */
size_t text_length(const char *text);

#endif
