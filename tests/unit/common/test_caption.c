#include "common/format/caption.h"
#include "tests/unit/support/unit.h"

#define EXPECT(pattern, values, expected) expect(pattern, values, sizeof(values) - 1, 256, expected)

static void expect(const char *pattern, const char *values, size_t size, size_t room,
		   const char *expected)
{
	char text[256];

	CU_ASSERT_EQUAL(caption_format(pattern, values, size, text, room), strlen(expected));
	CU_ASSERT_STRING_EQUAL(text, expected);
}

static void values_fill_their_places(void)
{
	EXPECT("row #{i4} in #{s}", "\0\x2a\0\0\0\0\2\0db", "row 42 in db");
	EXPECT("###{i} ##{i}", "\0\xfe\xff\xff\xff\xff\xff\xff\xff", "#-2 #{i}");
	EXPECT("#{s} #{u1} #{p}", "\2\3\0\x10\0\0\0\0\0\0\0", "(null) (unreadable) 0x10");
}

static void a_result_has_values_of_its_own(void)
{
	const struct caption_values entry = { (const uint8_t *)"\0\1\0a\2", 5 };
	char text[64];

	caption_format_call("#{q} #{>i1} #{q} #{>i1}", entry,
			    (struct caption_values){ (const uint8_t *)"\0\7\0", 3 },
			    CAPTION_NO_RESULT, text, sizeof text);
	CU_ASSERT_STRING_EQUAL(text, "\"a\" 7 (null) (missing)");
	EXPECT("#{>i1} #{i1} #{>", "\0\7", "(no result) 7 (no result)");
}

static void a_unit_follows_only_a_number(void)
{
	EXPECT("#{i1 ms} #{i1 ms} #{x2} #{x1}", "\0\7\4\x11\xfe\0\0", "7ms (none) 0xfffe 0x0");
}

static void narrow_values_extend_their_top_bit(void)
{
	EXPECT("#{i} #{i} #{u4}", "\x11\x2a\x12\x7f\xff\x11\xfe", "42 -129 4294967294");
	EXPECT("#{u} #{f4}", "\x12\x80\0\x11\0", "128 0");
	EXPECT("#{u1}", "\x12\1\2", "(missing)");
	EXPECT("#{s}", "\x11\1", "(missing)");
}

static void an_enumerator_must_match_in_full(void)
{
	EXPECT("#{e1:10=TEN,1=ONE,-1=NONE}", "\0\1", "ONE");
	EXPECT("#{e1:10=TEN,1=ONE,-1=NONE}", "\0\xff", "NONE");
	EXPECT("#{E1:10=TEN,-1=NONE},255=NO", "\0\xff", "255,255=NO");
}

static void a_zero_byte_does_not_end_the_text(void)
{
	EXPECT("#{s}!", "\0\3\0a\0b", "a␀b!");
}

static void nothing_is_guessed_after_damage(void)
{
	EXPECT("#{i4} #{u1}", "\0\1\0", "(missing) (missing)");
	EXPECT("#{u1} #{u1}", "\x09\0\1", "(missing) (missing)");
	EXPECT("#{s}", "\0\xff\xffxyz", "(missing)");
	EXPECT("#{f3} #{i0} #{?} #{", "\0\1\2\3", "(missing) (missing) (missing) (missing)");
	expect("a #{i}", NULL, 0, 256, "a (missing)");
}

static void a_full_buffer_is_cut_between_characters(void)
{
	expect("ab語語", NULL, 0, 9, "ab語語");
	expect("ab語語", NULL, 0, 8, "ab…");
	expect("ab語語", NULL, 0, 3, "ab");
	expect("ab語語", NULL, 0, 1, "");
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(values_fill_their_places),
	UNIT_TEST(a_result_has_values_of_its_own),
	UNIT_TEST(a_unit_follows_only_a_number),
	UNIT_TEST(narrow_values_extend_their_top_bit),
	UNIT_TEST(an_enumerator_must_match_in_full),
	UNIT_TEST(a_zero_byte_does_not_end_the_text),
	UNIT_TEST(nothing_is_guessed_after_damage),
	UNIT_TEST(a_full_buffer_is_cut_between_characters),
	CU_TEST_INFO_NULL,
};
