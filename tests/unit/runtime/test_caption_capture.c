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

static unsigned questions;
static uintptr_t furthest;
static bool knows_pages;

bool readable_is_known(const struct surroundings *surroundings, uintptr_t address)
{
	(void)surroundings, (void)address;
	return knows_pages;
}

bool readable_ask_kernel(uintptr_t address)
{
	questions++;
	furthest = address;
	return true;
}

/* "#user->id #user->name" */
static void expect(uint32_t flags, size_t quick_room, const char *expected,
		   unsigned expected_questions)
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
	questions = 0;
	memset(raw, 0xee, sizeof raw);

	size_t size = quick_room ? caption_capture_quickly(&probe.function, words, &unknown, raw,
							   quick_room)
				 : caption_capture(&probe.function, words, &unknown, raw);

	caption_format("#{i} #{s}", raw, size, text, sizeof(text));
	CU_ASSERT_STRING_EQUAL(size ? text : "gave up", expected);
	CU_ASSERT_EQUAL(questions, expected_questions);
	CU_ASSERT(!quick_room || raw[quick_room + sizeof(uint64_t)] == 0xee);
}

static void a_page_is_asked_about_once(void)
{
	pages.user = (struct user){ 7, pages.user.short_name, "Ann" };
	expect(0, 0, "7 Ann", 1);
}

static void no_page_is_touched_beyond_the_value(void)
{
	pages.user =
		(struct user){ .id = 8, .name = memcpy(pages.bytes + SMALLEST_PAGE - 4, "Bob", 4) };
	expect(0, 0, "8 Bob", 1);
	CU_ASSERT(furthest < (uintptr_t)pages.bytes + SMALLEST_PAGE);
	memcpy(pages.bytes + SMALLEST_PAGE - 1, "by", 3);
	expect(0, 0, "8 Bobby", 2);
}

static void unchecked_captions_ask_no_kernel(void)
{
	pages.user = (struct user){ .id = 9, .name = "Cy" };
	expect(CTRACE_FUNCTION_UNCHECKED_CAPTION, 0, "9 Cy", 0);
	pages.user.name = NULL;
	expect(CTRACE_FUNCTION_UNCHECKED_CAPTION, 0, "9 (null)", 0);
}

static void a_quick_capture_is_whole_or_nothing(void)
{
	pages.user = (struct user){ .id = 1, .name = "a name of twenty-six bytes" };
	expect(0, 64, "gave up", 0);
	knows_pages = true;
	for (size_t room = 1; room < 64; room++)
		expect(0, room, room < 9 + 3 + 26 + 1 ? "gave up" : "1 a name of twenty-six bytes",
		       0);
	knows_pages = false;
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
			size_t size = caption_capture_plain(&probe.function, &words[i], raw);

			caption_format("#{i}", raw, size, text, sizeof(text));
			snprintf(expected, sizeof(expected), "%lld", (long long)words[i]);
			CU_ASSERT_STRING_EQUAL(text, expected);
			CU_ASSERT(bit >= 7 || size == 2);
		}
	}
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(a_page_is_asked_about_once),
	UNIT_TEST(a_quick_capture_is_whole_or_nothing),
	UNIT_TEST(no_page_is_touched_beyond_the_value),
	UNIT_TEST(unchecked_captions_ask_no_kernel),
	UNIT_TEST(numbers_keep_their_value_at_every_width),
	CU_TEST_INFO_NULL,
};
