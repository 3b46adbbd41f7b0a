#include "common/base/json.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "common/base/text.h"
#include "common/base/units.h"

/* Enough for a number, or for any character escaped. */
enum {
	TOKEN_BYTES = 32
};

void json_open(struct json *json, FILE *out)
{
	memset(json, 0, offsetof(struct json, buffer));
	json->out = out;
}

static void flush(struct json *json)
{
	errno = 0;
	if (!json->failure && fwrite(json->buffer, 1, json->used, json->out) != json->used)
		json->failure = errno ? errno : EIO;
	json->used = 0;
}

static inline char *room_for_token(struct json *json)
{
	if (json->used > sizeof(json->buffer) - TOKEN_BYTES)
		flush(json);
	return json->buffer + json->used;
}

static inline void put_char(struct json *json, char character)
{
	*room_for_token(json) = character;
	json->used++;
}

static void put_bytes(struct json *json, const char *bytes, size_t size)
{
	for (size_t room; size > (room = sizeof(json->buffer) - json->used); size -= room) {
		memcpy(json->buffer + json->used, bytes, room);
		json->used += room;
		bytes += room;
		flush(json);
	}
	memcpy(json->buffer + json->used, bytes, size);
	json->used += size;
}

int json_close(struct json *json)
{
	put_char(json, '\n');
	flush(json);
	return json->failure;
}

static inline bool is_plain(char byte)
{
	return (uint8_t)byte >= ' ' && (uint8_t)byte < 0x7f && byte != '"' && byte != '\\' &&
	       byte != '<' && byte != '>' && byte != '&';
}

/* Returns how many bytes of `text` it took. */
static size_t put_special(struct json *json, const char *text)
{
	uint32_t code;
	size_t length = text_decode(text, &code);
	bool is_markup =
		code == '<' || code == '>' || code == '&' || code == 0xfffe || code == 0xffff;
	char *at = room_for_token(json);

	if (code == '"' || code == '\\' || code == '\n')
		json->used += sprintf(at, "\\%c", code == '\n' ? 'n' : (int)code);
	else if (text_is_control(code) || (is_markup && json->in_markup))
		json->used += sprintf(at, "\\u%04x", code);
	else if (code == TEXT_REPLACEMENT)
		put_bytes(json, TEXT_REPLACEMENT_UTF8, strlen(TEXT_REPLACEMENT_UTF8));
	else
		put_bytes(json, text, length);
	return length;
}

static void put_string(struct json *json, const char *text, size_t size)
{
	put_char(json, '"');
	for (const char *end = text + size; text < end;) {
		size_t plain = 0;

		while (text + plain < end && is_plain(text[plain]))
			plain++;
		put_bytes(json, text, plain);
		text += plain;
		if (text < end)
			text += put_special(json, text);
	}
	put_char(json, '"');
}

static inline void put_key(struct json *json, const char *key)
{
	char *at = room_for_token(json);
	size_t length = 0;

	for (; length < TOKEN_BYTES - 3 && is_plain(key[length]); length++)
		at[length + 1] = key[length];
	if (key[length]) {
		put_string(json, key, strlen(key));
	} else {
		at[0] = at[length + 1] = '"';
		json->used += length + 2;
	}
	put_char(json, ':');
}

static inline void begin_value(struct json *json, const char *key)
{
	if (json->after_value)
		put_char(json, ',');
	if (json->wants_line)
		put_char(json, '\n');
	json->after_value = true;
	json->wants_line = false;
	if (key)
		put_key(json, key);
}

static void begin_container(struct json *json, const char *key, char bracket)
{
	begin_value(json, key);
	put_char(json, bracket);
	json->after_value = false;
}

static void end_container(struct json *json, char bracket)
{
	put_char(json, bracket);
	json->after_value = true;
}

void json_begin_object(struct json *json, const char *key)
{
	begin_container(json, key, '{');
}

void json_end_object(struct json *json)
{
	end_container(json, '}');
}

void json_begin_array(struct json *json, const char *key)
{
	begin_container(json, key, '[');
}

void json_end_array(struct json *json)
{
	end_container(json, ']');
}

void json_text(struct json *json, const char *key, const char *text)
{
	json_text_part(json, key, text, strlen(text));
}

void json_text_part(struct json *json, const char *key, const char *text, size_t size)
{
	begin_value(json, key);
	put_string(json, text, size);
}

static void put_integer(struct json *json, uint64_t value)
{
	json->used = units_put_integer(room_for_token(json), value) - json->buffer;
}

void json_unsigned(struct json *json, const char *key, uint64_t value)
{
	begin_value(json, key);
	put_integer(json, value);
}

void json_signed(struct json *json, const char *key, int64_t value)
{
	begin_value(json, key);
	if (value < 0)
		put_char(json, '-');
	put_integer(json, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static void put_word(struct json *json, const char *key, const char *word)
{
	begin_value(json, key);
	put_bytes(json, word, strlen(word));
}

void json_bool(struct json *json, const char *key, bool value)
{
	put_word(json, key, value ? "true" : "false");
}

void json_decimal(struct json *json, const char *key, double value, unsigned places)
{
	put_word(json, key, fabs(value) < 1e20 ? units_decimal(value, places).text : "null");
}

void json_thousandths(struct json *json, const char *key, uint64_t value)
{
	begin_value(json, key);
	json->used = units_put_thousandths(room_for_token(json), value) - json->buffer;
}

void json_line(struct json *json)
{
	json->wants_line = true;
}

void json_verbatim(struct json *json, const char *text, size_t size)
{
	begin_value(json, NULL);
	put_bytes(json, text, size);
}

char *json_reserve(struct json *json, size_t size)
{
	begin_value(json, NULL);
	if (json->used > sizeof(json->buffer) - size)
		flush(json);
	return json->buffer + json->used;
}
