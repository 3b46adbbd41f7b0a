#include <errno.h>
#include <glib.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

#include "common/base/json.h"
#include "common/base/units.h"
#include "tests/unit/support/hostile_text.h"
#include "tests/unit/support/unit.h"

static struct json json;
static char *written;
static size_t written_size;

static void begin(void)
{
	free(written);
	json_open(&json, open_memstream(&written, &written_size));
}

static void end(void)
{
	CU_ASSERT_EQUAL(json_close(&json), 0);
	fclose(json.out);
}

static void values_get_their_commas(void)
{
	begin();
	json_begin_object(&json, NULL);
	json_begin_array(&json, "a");
	json_unsigned(&json, NULL, UINT64_MAX);
	json_signed(&json, NULL, INT64_MIN);
	json_line(&json);
	json_thousandths(&json, NULL, 12005);
	json_decimal(&json, NULL, 0.125, 2);
	json_decimal(&json, NULL, NAN, 2);
	json_end_array(&json);
	json_bool(&json, "b", true);
	json_end_object(&json);
	end();
	CU_ASSERT_STRING_EQUAL(written, "{\"a\":[18446744073709551615,-9223372036854775808,\n"
					"12.005,0.13,null],\"b\":true}\n");
}

static void jansson_reads_hostile_text_back_across_buffers(void)
{
	for (int in_markup = 0; in_markup < 2; in_markup++) {
		g_autofree char *long_text = g_strnfill(3 * JSON_BUFFER_BYTES, 'x');

		begin();
		json.in_markup = in_markup;
		json_begin_array(&json, NULL);
		json_text(&json, NULL, long_text);
		for (int i = 0; i < 5000; i++)
			json_text(&json, NULL, HOSTILE_TEXT);
		json_end_array(&json);
		end();
		CU_ASSERT_EQUAL(!strpbrk(written, "<>&"), in_markup);

		json_t *array = json_loads(written, 0, NULL);

		CU_ASSERT_EQUAL_FATAL(json_array_size(array), 5001);
		CU_ASSERT_STRING_EQUAL(json_string_value(json_array_get(array, 0)), long_text);
		for (int i = 1; i <= 5000; i++)
			CU_ASSERT_STRING_EQUAL(json_string_value(json_array_get(array, i)),
					       HOSTILE_TEXT_IN_JSON);
		json_decref(array);
	}
}

static void a_failed_write_is_reported(void)
{
	json_open(&json, fopen("/dev/full", "w"));
	for (int i = 0; i < JSON_BUFFER_BYTES; i++)
		json_unsigned(&json, NULL, i);
	CU_ASSERT_EQUAL(json_close(&json), ENOSPC);
	fclose(json.out);
}

static void thousandths_are_exact_at_every_length(void)
{
	for (uint64_t near = 1; near < UINT64_MAX / 2; near += near / 64 + 1) {
		for (int i = 0; i < 2; i++) {
			uint64_t value = i ? -near : near - 1;
			g_autofree char *expected = g_strdup_printf(
				"%ju.%03ju", (uintmax_t)value / 1000, (uintmax_t)value % 1000);
			char text[32];

			*units_put_thousandths(text, value) = 0;
			CU_ASSERT_STRING_EQUAL(text, expected);
		}
	}
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(values_get_their_commas),
	UNIT_TEST(jansson_reads_hostile_text_back_across_buffers),
	UNIT_TEST(a_failed_write_is_reported),
	UNIT_TEST(thousandths_are_exact_at_every_length),
	CU_TEST_INFO_NULL,
};
