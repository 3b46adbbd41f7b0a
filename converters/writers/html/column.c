#include "converters/writers/html/column.h"

enum {
	DIGIT_BITS = 5,
	MORE = 1 << DIGIT_BITS
};

void column_add(struct column *column, int64_t value)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	uint64_t rest = value < 0 ? -(uint64_t)value << 1 | 1 : (uint64_t)value << 1;

	if (!column->digits)
		column->digits = g_string_new("\"");
	for (; rest >= MORE; rest >>= DIGIT_BITS)
		g_string_append_c(column->digits, digits[MORE | rest % MORE]);
	g_string_append_c(column->digits, digits[rest]);
}

void column_add_step(struct column *column, int64_t value)
{
	column_add(column, (int64_t)((uint64_t)value - column->last));
	column->last = value;
}

void column_write(struct json *json, const char *key, struct column *column)
{
	g_autoptr(GString) text = column->digits ?: g_string_new("\"");

	if (key)
		g_string_prepend_c(g_string_prepend(g_string_prepend(text, "\":"), key), '"');
	g_string_append_c(text, '"');
	json_verbatim(json, text->str, text->len);
	*column = (struct column){ 0 };
}
