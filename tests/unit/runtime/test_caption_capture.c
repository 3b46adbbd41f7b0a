/* How often and how far a caption reads. The end-to-end tests cover what it reads. */
#include "runtime/store/caption_capture.c" /* NOLINT(bugprone-suspicious-include): no library has it */
#include "tests/unit/support/unit.h"

struct user {
	long id;
	const char *name;
	char short_name[16];
};

static _Alignas(SMALLEST_PAGE) union {
	struct user user;
	char bytes[2 * SMALLEST_PAGE];
} pages;

static unsigned reads;
static uintptr_t furthest;

size_t kernel_read_memory(void *to, uintptr_t from, size_t bytes)
{
	reads++;
	furthest = from + bytes;
	memcpy(to, (const void *)from, bytes);
	return bytes;
}

/* "#user->id #user->name" */
static void expect(uint32_t flags, const char *expected, unsigned expected_reads)
{
	struct {
		struct ctrace_function function;
		struct ctrace_value values[2];
	} probe = {
		.function = { .value_count = 2, .flags = flags },
		.values = { { .kind = CTRACE_VALUE_BYTES, .size = 8, .hops = 1 },
			    { .kind = CTRACE_VALUE_STRING,
			      .hops = 2,
			      .offsets = { offsetof(struct user, name) } } },
	};
	uint64_t words[CTRACE_MAX_CAPTION_WORDS] = { (uintptr_t)&pages.user };
	uint8_t raw[512];
	char text[512];

	probe.function.values = (char *)probe.values - (char *)&probe.function.values;
	reads = 0;
	caption_format("#{i} #{s}", raw, caption_capture(&probe.function, words, raw), text,
		       sizeof(text));
	CU_ASSERT_STRING_EQUAL(text, expected);
	CU_ASSERT_EQUAL(reads, expected_reads);
}

static void neighbours_share_one_read(void)
{
	pages.user = (struct user){ 7, pages.user.short_name, "Ann" };
	expect(0, "7 Ann", 1);
}

static void no_page_is_touched_beyond_the_value(void)
{
	pages.user =
		(struct user){ .id = 8, .name = memcpy(pages.bytes + SMALLEST_PAGE - 4, "Bob", 4) };
	expect(0, "8 Bob", 2);
	CU_ASSERT_EQUAL(furthest, (uintptr_t)pages.bytes + SMALLEST_PAGE);
}

static void unchecked_captions_ask_no_kernel(void)
{
	pages.user = (struct user){ .id = 9, .name = "Cy" };
	expect(CTRACE_FUNCTION_UNCHECKED_CAPTION, "9 Cy", 0);
	pages.user.name = NULL;
	expect(CTRACE_FUNCTION_UNCHECKED_CAPTION, "9 (null)", 0);
}

static void numbers_keep_their_value_at_every_width(void)
{
	struct {
		struct ctrace_function function;
		struct ctrace_value value;
	} probe = { { .value_count = 1 }, { .kind = CTRACE_VALUE_BYTES, .size = 8 } };
	uint8_t raw[16];
	char text[32], expected[32];

	probe.function.values = (char *)&probe.value - (char *)&probe.function.values;
	for (int bit = 0; bit < 64; bit++) {
		uint64_t power = UINT64_C(1) << bit;
		const uint64_t words[] = { power - 1, power, -power, -power - 1 };

		for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
			size_t size = caption_capture(&probe.function, &words[i], raw);

			caption_format("#{i}", raw, size, text, sizeof(text));
			snprintf(expected, sizeof(expected), "%lld", (long long)words[i]);
			CU_ASSERT_STRING_EQUAL(text, expected);
			CU_ASSERT(bit >= 7 || size == 2);
		}
	}
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(neighbours_share_one_read),
	UNIT_TEST(no_page_is_touched_beyond_the_value),
	UNIT_TEST(unchecked_captions_ask_no_kernel),
	UNIT_TEST(numbers_keep_their_value_at_every_width),
	CU_TEST_INFO_NULL,
};
