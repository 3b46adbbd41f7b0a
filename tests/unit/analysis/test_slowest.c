#include "converters/writers/slowest/slowest_report.h"
#include "tests/unit/support/unit.h"
#include "tests/unit/support/written.h"

/* Nine usual calls of query, 100 ns each, and then the script, from 1000 ns on. */
static json_t *slowest_of(const char *unusual, uint32_t limit)
{
	g_autoptr(GString) script = g_string_new("main{ ");

	for (int at = 0; at < 900; at += 100)
		g_string_append_printf(
			script, "@%d query(usual){ lock{ @%d } read{ @%d mix{ @%d } } @%d } ", at,
			at + 10, at + 20, at + 40, at + 100);
	g_string_append_printf(script, "@1000 %s }", unusual);

	struct synthetic *trace = annotated_trace(script->str);
	struct slowest *slowest = slowest_new("query", limit);
	struct run *run = synthetic_read(trace, NULL, &slowest->consumer);

	slowest_finish(slowest, run);
	slowest_write_json(written_open(), slowest, run);
	slowest_free(slowest);
	run_free(run);
	synthetic_free(trace);
	return written_close_json();
}

static json_t *field_of(const json_t *report, size_t rank, const char *key)
{
	return json_object_get(json_array_get(json_object_get(report, "slowest"), rank), key);
}

static void the_longest_come_first_with_their_places(void)
{
	g_autoptr(json_t) report =
		slowest_of("query(b){ @1200 } a{ query(a){ @1500 } } query(c){ @1650 }", 2);

	CU_ASSERT(json_matches(json_object_get(report, "calls"), "12"));
	CU_ASSERT(json_matches(json_object_get(report, "p50_ns"), "100"));
	CU_ASSERT_EQUAL(json_array_size(json_object_get(report, "slowest")), 2);
	CU_ASSERT(json_matches(field_of(report, 0, "caption"), "'rows of a'"));
	CU_ASSERT(json_matches(field_of(report, 0, "callers"), "['a','main']"));
	CU_ASSERT(json_matches(field_of(report, 0, "begin_ns"), "1200"));
	CU_ASSERT(json_matches(field_of(report, 1, "caption"), "'rows of b'"));
}

static void more_calls_are_told_from_slower_calls(void)
{
	g_autoptr(json_t) report = slowest_of("query{ lock{ @1510 } read{ @1520 mix{ @1540 } mix{ "
					      "@1560 } mix{ @1580 } mix{ @1600 } "
					      "mix{ @1620 } } @1680 }",
					      1);

	CU_ASSERT(json_matches(field_of(report, 0, "findings"),
			       "[{'function':'lock','level':0,'reason':'slower_calls'"
			       ",'extra_ns':500,'calls':1,'median_calls':1},"
			       "{'function':'read','level':0,'reason':'slower_calls'"
			       ",'extra_ns':80,'calls':1,'median_calls':1},"
			       "{'function':'mix','level':1,'reason':'more_calls'"
			       ",'extra_ns':80,'calls':5,'median_calls':1}]"));
}

static void own_time_and_new_callees_show(void)
{
	g_autoptr(json_t) report = slowest_of("query{ retry{ @1300 } @2000 }", 1);

	CU_ASSERT(json_matches(field_of(report, 0, "findings"),
			       "[{'function':'query','level':0,'reason':'own_time'"
			       ",'extra_ns':640,'calls':1,'median_calls':1},"
			       "{'function':'retry','level':0,'reason':'only_here'"
			       ",'extra_ns':300,'calls':1,"
			       "'median_calls':0}]"));
}

static void recursion_belongs_to_the_outermost_call(void)
{
	g_autoptr(GString) script = g_string_new(NULL);

	for (int i = 0; i < 40; i++)
		g_string_append_printf(script, "@%d %s ", 1000 + 10 * i, i < 20 ? "query{" : "}");

	g_autoptr(json_t) report = slowest_of(script->str, 5);

	CU_ASSERT(json_matches(json_object_get(report, "calls"), "10"));
	CU_ASSERT(json_matches(json_object_get(report, "nested_calls"), "19"));
	CU_ASSERT(json_matches(field_of(report, 0, "total_ns"), "390"));
}

static void pieces_of_calls_are_counted_as_such(void)
{
	g_autoptr(json_t) report = slowest_of("query{ @1500 }~ ~query{ @1700 }", 2);

	CU_ASSERT(json_matches(json_object_get(report, "pieces"), "2"));
	CU_ASSERT(json_is_true(field_of(report, 0, "suspended")) &&
		  json_is_true(field_of(report, 1, "resumed")));
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(pieces_of_calls_are_counted_as_such),
	UNIT_TEST(the_longest_come_first_with_their_places),
	UNIT_TEST(more_calls_are_told_from_slower_calls),
	UNIT_TEST(own_time_and_new_callees_show),
	UNIT_TEST(recursion_belongs_to_the_outermost_call),
	CU_TEST_INFO_NULL,
};
