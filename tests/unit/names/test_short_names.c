#include "common/base/text.h"
#include "converters/names/short_names.h"
#include "converters/names/shorten.h"
#include "tests/unit/support/unit.h"

#define STRING "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"
#define ORDERS                                                                                     \
	"std::map<" STRING ", shop::Order, std::less<" STRING                                      \
	" >, std::allocator<std::pair<" STRING " const, shop::Order> > >"
#define LONG_LIST "long, long, long, long, long, long, long, long, long, long, long, long, long"

static struct run *new_run(bool at_first_call)
{
	struct run *run = run_new();

	short_names_attach(run, &(struct consumer){ 0 });
	run->namer->names_at_first_call = at_first_call;
	return run;
}

static struct function *call(struct run *run, const char *result, const char *bare_name,
			     const char *parameters, uint32_t flags)
{
	g_autofree char *name = g_strconcat(result, bare_name, parameters, NULL);
	struct function *function = run_function(
		run,
		&(struct function){ .source_name = name, .bare_name = bare_name, .flags = flags });

	run_site(run, &(struct site){ .function = function });
	return function;
}

static void check(const char *got, const char *expected)
{
	if (strcmp(got, expected) != 0)
		printf("expected: %s\n     got: %s\n", expected, got);
	CU_ASSERT_STRING_EQUAL(got, expected);
}

static void long_names_keep_what_matters(void)
{
	static const struct {
		const char *result, *bare_name, *parameters;
		uint32_t flags;
		const char *short_name, *brief_name;
	} names[] = {
		{ "int& ", "std::vector<int, std::allocator<int> >::emplace_back<int>", "(int&&)",
		  0, "int& std::vector<int, std::allocator<int> >::emplace_back<int>(int&&)",
		  "vector::emplace_back" },
		{ "", "db::(anonymous namespace)::Table::find[abi:cxx11]",
		  "(db::Key const&, " STRING "*) const", 0,
		  "db::Table::find(Key const&, string*) const", "Table::find" },
		{ "", ORDERS "::operator[]", "(" STRING " const&)", FUNCTION_SYSTEM,
		  "std::map<string, Order>::operator[](string const&)", "map::operator[]" },
		{ "void ", "std::__sort<std::tuple<" LONG_LIST ", main::{lambda(int)#2}> >",
		  "(" LONG_LIST ")", FUNCTION_SYSTEM,
		  "std::__sort<tuple<…main::{lambda(…)#2}>>(long, long, long, long, long, long, …)",
		  "std::__sort" },
		{ "bool ", "json::v3::operator< <" STRING " >", "(json::v3::value const&)",
		  FUNCTION_SYSTEM | 2 << FUNCTION_INLINE_SCOPES_SHIFT,
		  "json::operator< <string>(value const&)", "json::operator<" },
		{ "char const (&", "std::forward<" STRING " >", "(int)) [6]", FUNCTION_SYSTEM,
		  "std::forward<string>(int)", "std::forward" },
		{ "budget<" STRING " > ", "get<" STRING " >", "()", 0, "get<string>()", "get" },
		{ "",
		  "1) read the settings of each tenant < 18, and check them against the schema > "
		  "100",
		  "", FUNCTION_REGION,
		  "1) read the settings of each tenant < 18, and check them against the schema > "
		  "100",
		  "1) read the settings of each tenant < 18, and check them against the schema > "
		  "100" },
		{ "", "Pool::run(" STRING ")::{lambda()#1}::operator()", "() const", 0,
		  "Pool::run(string)::{lambda()#1}::operator()() const",
		  "run::{lambda#1}::operator()" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		struct run *run = new_run(false);
		const struct function *function = call(run, names[i].result, names[i].bare_name,
						       names[i].parameters, names[i].flags);

		run_finish(run);
		check(function->label, names[i].short_name);
		check(function->brief_name, names[i].brief_name);
		run_free(run);
	}
}

static void names_that_come_out_alike_show_their_difference(void)
{
	struct run *run = new_run(false);
	const struct function *functions[] = {
		call(run, "", "f<" LONG_LIST ", int const*, " LONG_LIST ">", "()", 0),
		call(run, "", "f<" LONG_LIST ", int*, " LONG_LIST ">", "()", 0),
		call(run, "", "g", "(log::Writer*, " STRING ")", 0),
		call(run, "", "g", "(table::Writer*, " STRING ")", 0),
		call(run, "int ", "h<" STRING " >", "()", 0),
		call(run, "long ", "h<" STRING " >", "()", 0),
	};
	static const char *const expected[] = {
		"f<…int const*…>()",         "f<…int*…>()", "g(log::Writer*, string)",
		"g(table::Writer*, string)", "h<string>()", "h<string>() #2"
	};

	run_finish(run);
	for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
		check(functions[i]->short_name, expected[i]);
	run_free(run);
}

static void whole_names_are_kept_on_request(void)
{
	struct run *run = new_run(true);

	run->shows_whole_names = true;

	const struct function *function = call(run, "", "f", "(" STRING ")", 0);

	check(function->label, "f(" STRING ")");
	check(function->short_name, "f(string)");
	run_free(run);
}

static void append_type(GString *name, GRand *random, int depth)
{
	static const char *const types[] = {
		"int", "int const*", "a::Key", "b::Key", "语é&", STRING
	};
	static const char *const templates[] = { "std::vector<", "ns::Box<", "std::allocator<" };

	if (!depth || g_rand_int_range(random, 0, 4) == 0) {
		g_string_append(name, types[g_rand_int_range(random, 0, G_N_ELEMENTS(types))]);
		return;
	}
	g_string_append(name, templates[g_rand_int_range(random, 0, G_N_ELEMENTS(templates))]);
	for (int left = g_rand_int_range(random, 1, 4); left--;) {
		append_type(name, random, depth - 1);
		g_string_append(name, left ? ", " : " >");
	}
}

static void random_names_stay_distinct_and_short(void)
{
	for (int at_first_call = 0; at_first_call < 2; at_first_call++) {
		struct run *run = new_run(at_first_call);
		g_autoptr(GRand) random = g_rand_new_with_seed(7);
		g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

		for (int i = 0; i < 1000; i++) {
			g_autoptr(GString) name = g_string_new("Table<");

			append_type(name, random, 4);
			g_string_append(name, " >::find");
			call(run, "", name->str, "(int) const", 0);
		}
		run_finish(run);
		for (uint32_t i = 0; i < run->function_count; i++) {
			const char *name = run->functions[i]->short_name;

			CU_ASSERT(g_hash_table_add(seen, (void *)name));
			CU_ASSERT(text_length(name) <= MOST_SHORT_NAME_CHARACTERS + strlen(" #99"));
			CU_ASSERT(g_str_has_prefix(name, "Table<") && strstr(name, ">::find("));
		}
		run_free(run);
	}
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(long_names_keep_what_matters),
	UNIT_TEST(names_that_come_out_alike_show_their_difference),
	UNIT_TEST(whole_names_are_kept_on_request),
	UNIT_TEST(random_names_stay_distinct_and_short),
	CU_TEST_INFO_NULL,
};
