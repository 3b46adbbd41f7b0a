#include "converters/writers/protobuf/protobuf.h"

#include <string.h>

void proto_fixed64(GString *bytes, unsigned field, uint64_t value)
{
	uint64_t little_endian = GUINT64_TO_LE(value);

	proto_tag(bytes, field, PROTO_FIXED64);
	g_string_append_len(bytes, (const char *)&little_endian, sizeof little_endian);
}

void proto_double(GString *bytes, unsigned field, double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof bits);
	proto_fixed64(bytes, field, bits);
}

void proto_text(GString *bytes, unsigned field, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	proto_tag(bytes, field, PROTO_SIZED);
	proto_varint(bytes, strlen(valid));
	g_string_append(bytes, valid);
}

void proto_end_long(GString *bytes, size_t start)
{
	g_autoptr(GString) length = g_string_new(NULL);

	proto_varint(length, bytes->len - start);
	bytes->str[start - 1] = length->str[0];
	g_string_insert_len(bytes, (gssize)start, length->str + 1, (gssize)length->len - 1);
}

bool proto_flush(GString *bytes, FILE *out)
{
	bool written = fwrite(bytes->str, 1, bytes->len, out) == bytes->len;

	g_string_truncate(bytes, 0);
	return written;
}
