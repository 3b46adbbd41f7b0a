#include <fnmatch.h>
#include <glib.h>

#include "common/format/glob.h"
#include "common/format/source_path.h"
#include "common/format/trace_format.h"
#include "tests/unit/support/unit.h"

static bool matches(const char *glob, const char *bare_name, uint32_t inline_scopes)
{
	return glob_matches_function(
		glob, &(struct glob_function){ "", bare_name, "", "",
					       inline_scopes << FUNCTION_INLINE_SCOPES_SHIFT });
}

static char *random_text(GRand *random, const char *const *pieces, int count)
{
	GString *text = g_string_new(NULL);

	for (int left = g_rand_int_range(random, 1, 7); left; left--)
		g_string_append(text, pieces[g_rand_int_range(random, 0, count)]);
	return g_string_free(text, FALSE);
}

static void plain_text_is_matched_as_by_the_shell(void)
{
	static const char *const elements[] = {
		"a", "b", "*", "*", "?", "[ab]", "[!a]", "[a-c]", "[]a]", "\\*", "[[:digit:]b]", "-"
	};
	static const char *const characters[] = { "a", "b", "c", "*", "]", "7", "-" };
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	int matched = 0;

	for (int i = 0; i < 50000; i++) {
		g_autofree char *glob = random_text(random, elements, G_N_ELEMENTS(elements));
		g_autofree char *text = random_text(random, characters, G_N_ELEMENTS(characters));
		bool expected = fnmatch(glob, text, 0) == 0 || strcmp(glob, text) == 0;

		matched += expected;
		CU_ASSERT_EQUAL_FATAL(glob_matches(glob, text), expected);
	}
	CU_ASSERT(matched > 1000);
	CU_ASSERT(glob_matches("gr??e", "größe"));
	CU_ASSERT(glob_matches("gr[äö]ße", "größe"));
}

static void parts_of_a_name_may_be_left_out(void)
{
	static const char *const pairs[][2] = {
		{ "Grid::name", "Grid::name[abi:cxx11]" },
		{ "Map::find", "Map<int, std::less<int> >::find<char>" },
		{ "Map::find<char>", "Map<int>::find<char>" },
		{ "Map<*>::find", "Map<int>::find<char>" },
		{ "f<std::string>", "f<std::__cxx11::string>" },
		{ "ns::hidden", "ns::(anonymous namespace)::hidden" },
		{ "Box::size", "Box@geo.shapes:part::size" },
		{ "Box@geo::size", "Box@geo::size" },
		{ "A::operator<", "A::operator< <int>" },
		{ "A::operator<<", "A::operator<< <int>" },
		{ "A::operator>", "A<int>::operator><int>" },
		{ "A::operator->", "A<int>::operator->" },
		{ "A::operator[]", "A<int>::operator[]" },
		{ "f", "f<(1>2), &A::operator<>" },
		{ "outer::Local::f", "outer(int (*)(char))::Local::f" },
		{ "A::operator()::*", "A::operator()(int) const &::{lambda(int)#1}::operator()" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
		CU_ASSERT(matches(pairs[i][0], pairs[i][1], 0));
	CU_ASSERT(matches("lib::api", "lib::v2::api", 2));
	CU_ASSERT(matches("lib::v2::api", "lib::v2::api", 2));
	CU_ASSERT(matches("a::f", "x::a::y::f", 5));
}

static void other_parts_may_not(void)
{
	static const char *const pairs[][2] = {
		{ "find", "Map::find" },
		{ "outer", "outer(int)::Local::f" },
		{ "A::operator", "A::operator()" },
		{ "lib::api", "lib::v2::api" },
		{ "Map<char>::find", "Map<int>::find" },
		{ "A::operator<", "A::operator<<" },
		{ "A::operator", "A::operator<=>" },
		{ "A::operator<", "A::operator<< <int>" },
		{ "", "" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
		CU_ASSERT(!matches(pairs[i][0], pairs[i][1], 0));
}

static void lists_are_split_at_their_own_commas(void)
{
	const char *list = " a , P<int, char>::f,operator<,operator>,g(int, int),b\\,c,,x<y,z";
	g_autoptr(GString) globs = g_string_new(NULL);

	while (list) {
		struct glob_span glob = glob_next(&list);

		g_string_append_printf(globs, "%.*s|", (int)glob.length, glob.start);
	}
	CU_ASSERT_STRING_EQUAL(globs->str,
			       "a|P<int, char>::f|operator<|operator>|g(int, int)|b\\,c||x<y|z|");
}

static void one_file_has_one_path(void)
{
	static const char *const pairs[][2] = {
		{ "/top/net/.//../inc/a.h", "/top/inc/a.h" },
		{ "./net/.//util.c", "net/util.c" },
		{ "a/../../b.c", "../b.c" },
		{ "/a/../b", "/b" },
		{ "", "" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
		g_autofree char *path = g_strdup(pairs[i][0]);

		source_path_normalise(path);
		CU_ASSERT_STRING_EQUAL(path, pairs[i][1]);
	}
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(plain_text_is_matched_as_by_the_shell),
	UNIT_TEST(parts_of_a_name_may_be_left_out),
	UNIT_TEST(other_parts_may_not),
	UNIT_TEST(lists_are_split_at_their_own_commas),
	UNIT_TEST(one_file_has_one_path),
	CU_TEST_INFO_NULL,
};
