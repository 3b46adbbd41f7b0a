/* Appends the fields of Protocol Buffers to a GString. `field` is a field's number. */
#ifndef CTRACE_PROTOBUF_H
#define CTRACE_PROTOBUF_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum proto_wire_type {
	PROTO_VARINT,
	PROTO_FIXED64,
	PROTO_SIZED
};

/* A number without a tag, as in a packed list. */
static inline void proto_varint(GString *bytes, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		g_string_append_c(bytes, (char)(value | 0x80));
	g_string_append_c(bytes, (char)value);
}

static inline void proto_tag(GString *bytes, unsigned field, enum proto_wire_type type)
{
	proto_varint(bytes, field << 3 | type);
}

/* For bool, enum, int64 and uint64 alike. */
static inline void proto_number(GString *bytes, unsigned field, uint64_t value)
{
	proto_tag(bytes, field, PROTO_VARINT);
	proto_varint(bytes, value);
}

void proto_fixed64(GString *bytes, unsigned field, uint64_t value);
void proto_double(GString *bytes, unsigned field, double value);

/* Invalid UTF-8 becomes U+FFFD, since strict readers would refuse the whole file. */
void proto_text(GString *bytes, unsigned field, const char *text);

/* Begins a message or a packed list. Pass the result to proto_end(). */
static inline size_t proto_begin(GString *bytes, unsigned field)
{
	proto_tag(bytes, field, PROTO_SIZED);
	g_string_append_c(bytes, 0); /* most lengths fit in one byte */
	return bytes->len;
}

void proto_end_long(GString *bytes, size_t start);

static inline void proto_end(GString *bytes, size_t start)
{
	if (bytes->len - start < 0x80)
		bytes->str[start - 1] = (char)(bytes->len - start);
	else
		proto_end_long(bytes, start);
}

/* Between outermost fields: moves the bytes to `out`. Returns false if that failed. */
bool proto_flush(GString *bytes, FILE *out);

static inline bool proto_flush_if_full(GString *bytes, FILE *out)
{
	return bytes->len < 1 << 16 || proto_flush(bytes, out);
}

#endif
