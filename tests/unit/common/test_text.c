#include <glib.h>
#include <libxml/parser.h>
#include <stdlib.h>

#include "common/base/text.h"
#include "common/base/units.h"
#include "tests/unit/support/hostile_text.h"
#include "tests/unit/support/unit.h"

#define BAD TEXT_REPLACEMENT_UTF8

static void expect(enum text_style style, const char *text, const char *expected)
{
	char *escaped = text_escape(text, style);

	CU_ASSERT_STRING_EQUAL(escaped, expected);
	free(escaped);
}

static void controls_are_spelled_out(void)
{
	expect(TEXT_TERMINAL, "a\n\t\x1b[0m\x7f\xc2\x9b\xe2\x80\xa8é",
	       "a\\n\\t\\x1b[0m\\x7f\\u009b\\u2028é");
	expect(TEXT_FOLDED, "a;b\n", "a；b\\n");
	expect(TEXT_MARKDOWN, "a|<b>*\n", "a\\|\\<b\\>\\*\\n");
}

static void csv_fields_start_no_formula(void)
{
	expect(TEXT_CSV, "=A1,\"b\"\n", "\"'=A1,\"\"b\"\"\n\"");
	expect(TEXT_CSV, "", "\"\"");
}

static void invalid_utf8_is_replaced(void)
{
	expect(TEXT_TERMINAL, "\xc0\xaf", BAD BAD);
	expect(TEXT_TERMINAL, "\xed\xa0\x80", BAD BAD BAD);
	expect(TEXT_TERMINAL, "\xf4\x90\x80\x80", BAD BAD BAD BAD);
	expect(TEXT_TERMINAL, "x\xe8\xaa", "x" BAD);
	CU_ASSERT_EQUAL(text_length("é語😀\xff"), 4);
}

static void decoding_agrees_with_glib(void)
{
	GRand *random = g_rand_new_with_seed(1);

	for (int round = 0; round < 200000; round++) {
		char text[5] = { 0 };
		uint32_t code;

		for (int i = 0; i < 4; i++)
			text[i] = (char)g_rand_int_range(random, 0x70, i ? 0xc8 : 0x100);
		text_decode(text, &code);

		gunichar expected = g_utf8_get_char_validated(text, -1);

		CU_ASSERT_EQUAL(code, expected > 0x10ffff ? TEXT_REPLACEMENT : expected);
	}
	g_rand_free(random);
}

static void libxml_reads_hostile_text_back(void)
{
	g_autofree char *escaped = text_escape(HOSTILE_TEXT, TEXT_XML);
	g_autofree char *source = g_strdup_printf("<a b='%s'>%s</a>", escaped, escaped);
	xmlDoc *document = xmlParseDoc((const xmlChar *)source);

	CU_ASSERT_PTR_NOT_NULL_FATAL(document);

	g_autofree xmlChar *content = xmlNodeGetContent(xmlDocGetRootElement(document));
	g_autofree xmlChar *value =
		xmlGetProp(xmlDocGetRootElement(document), (const xmlChar *)"b");

	CU_ASSERT_STRING_EQUAL(content, HOSTILE_TEXT_IN_XML);
	CU_ASSERT_STRING_EQUAL(value, HOSTILE_TEXT_IN_XML);
	xmlFreeDoc(document);
}

static void units_keep_three_digits(void)
{
	CU_ASSERT_STRING_EQUAL(units_duration(0).text, "0 ns");
	CU_ASSERT_STRING_EQUAL(units_duration(999).text, "999 ns");
	CU_ASSERT_STRING_EQUAL(units_duration(1050).text, "1.05 us");
	CU_ASSERT_STRING_EQUAL(units_duration(9996).text, "10.0 us");
	CU_ASSERT_STRING_EQUAL(units_duration(999600).text, "1.00 ms");
	CU_ASSERT_STRING_EQUAL(units_duration(UINT64_MAX).text, "18446744074 s");
	CU_ASSERT_STRING_EQUAL(units_bytes(76800).text, "75.0 KiB");
	CU_ASSERT_STRING_EQUAL(units_bytes(1010).text, "0.99 KiB");
	CU_ASSERT_STRING_EQUAL(units_count(100).text, "100");
	CU_ASSERT_STRING_EQUAL(units_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
	CU_ASSERT_STRING_EQUAL(units_percent(1, 3).text, "33.3%");
	CU_ASSERT_STRING_EQUAL(units_percent(1, 0).text, "0.0%");
	CU_ASSERT_STRING_EQUAL(units_decimal(-1.999, 2).text, "-2.00");
	CU_ASSERT_STRING_EQUAL(units_decimal(-0.001, 2).text, "0.00");
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(controls_are_spelled_out),
	UNIT_TEST(csv_fields_start_no_formula),
	UNIT_TEST(invalid_utf8_is_replaced),
	UNIT_TEST(decoding_agrees_with_glib),
	UNIT_TEST(libxml_reads_hostile_text_back),
	UNIT_TEST(units_keep_three_digits),
	CU_TEST_INFO_NULL,
};
