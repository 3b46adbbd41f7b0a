#include "converters/writers/slowest/slowest_report.h"
#include "tests/unit/support/unit.h"
#include "tests/unit/support/written.h"

static void write_report(const char *script, uint32_t limit, bool as_text)
{
	struct synthetic *trace = synthetic_new();

	synthetic_declare(trace, "query", &(struct function){ .caption_template = "#{s}" });
	synthetic_stream(trace, script);

	struct slowest *slowest = slowest_new("query", limit);
	struct run *run = synthetic_read(trace, NULL, &slowest->consumer);

	slowest_finish(slowest, run);
	if (as_text)
		slowest_write_text(written_open(), slowest, run, false);
	else
		slowest_write_json(written_open(), slowest, run);
	slowest_free(slowest);
	run_free(run);
	synthetic_free(trace);
}

static char *text_of(const GString *script, uint32_t limit)
{
	write_report(script->str, limit, true);
	return written_close();
}

/* Nine usual calls of query, 100 ns each, and then the script, from 1000 ns on. */
static json_t *slowest_of(const char *unusual, uint32_t limit)
{
	g_autoptr(GString) script = g_string_new("main{ ");

	for (int at = 0; at < 900; at += 100)
		g_string_append_printf(
			script, "@%d query(usual){ lock{ @%d } read{ @%d mix{ @%d } } @%d } ", at,
			at + 10, at + 20, at + 40, at + 100);
	g_string_append_printf(script, "@1000 %s }", unusual);
	write_report(script->str, limit, false);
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
	CU_ASSERT(json_matches(field_of(report, 0, "caption"), "'a'"));
	CU_ASSERT(json_matches(field_of(report, 0, "callers"), "['a','main']"));
	CU_ASSERT(json_matches(field_of(report, 0, "begin_ns"), "1200"));
	CU_ASSERT(json_matches(field_of(report, 1, "caption"), "'b'"));
}

static void more_calls_are_told_from_slower_calls(void)
{
	g_autoptr(json_t) report = slowest_of("query{ lock{ @1510 } read{ @1520 mix{ @1540 } mix{ "
					      "@1560 } mix{ @1580 } mix{ @1600 } "
					      "mix{ @1620 } } @1680 }",
					      1);

	CU_ASSERT(json_matches(
		field_of(report, 0, "findings"),
		"[{'function':'lock','short_name':'lock','level':0,'reason':'slower_calls'"
		",'extra_ns':500,'calls':1,'median_calls':1},"
		"{'function':'read','short_name':'read','level':0,'reason':'slower_calls'"
		",'extra_ns':80,'calls':1,'median_calls':1},"
		"{'function':'mix','short_name':'mix','level':1,'reason':'more_calls'"
		",'extra_ns':80,'calls':5,'median_calls':1}]"));
}

static void own_time_and_new_callees_show(void)
{
	g_autoptr(json_t) report = slowest_of("query{ retry{ @1300 } @2000 }", 1);

	CU_ASSERT(json_matches(
		field_of(report, 0, "findings"),
		"[{'function':'query','short_name':'query','level':0,'reason':'own_time'"
		",'extra_ns':640,'calls':1,'median_calls':1},"
		"{'function':'retry','short_name':'retry','level':0,'reason':'only_here'"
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

/* Adds calls of query that each spend `ns` in `callee`. `*at` is the time. */
static void add_calls(GString *script, int *at, int count, const char *caption, const char *callee,
		      int ns)
{
	while (count--)
		g_string_append_printf(script, "query(%s){ %s{ @%d } } ", caption, callee,
				       *at += ns);
}

static GString *new_script(void)
{
	return g_string_new("@0 ");
}

static void a_call_is_compared_with_its_kind(void)
{
	g_autoptr(GString) script = new_script();
	int at = 0;

	add_calls(script, &at, 20, "get", "find", 100);
	add_calls(script, &at, 4, "keys", "scan", 9000);
	add_calls(script, &at, 1, "keys", "scan", 30000);
	add_calls(script, &at, 1, "sort", "order", 20000);
	add_calls(script, &at, 1, "keys", "scan", 12000);
	ASSERT_HAS(text_of(script, 3),
		   "compared with the median of 6 \"keys\" calls, 9.00 us:\n"
		   "      +21.0 us in scan: slower calls",
		   "all 27 timed calls, 100 ns (too few \"sort\" calls):\n      +20.0 us in order",
		   "about as slow as the median of 6 \"keys\" calls, 9.00 us; its time went:\n"
		   "      12.0 us in scan (calls: 1)");
}

static void too_many_kinds_tell_nothing_apart(void)
{
	for (int words = MAX_KINDS - 1; words <= MAX_KINDS; words++) {
		g_autoptr(GString) script = new_script();
		int at = 0;

		add_calls(script, &at, 3, "keys", "scan", 9000);
		for (int i = 0; i < words; i++)
			add_calls(script, &at, 1, (char[]){ 'a' + i / 26, 'a' + i % 26, 0 }, "find",
				  100);
		ASSERT_HAS(text_of(script, 1), words < MAX_KINDS ? "of 3 \"keys\" calls"
								 : "all 515 timed calls, 100 ns:");
	}
}

static void a_deep_chain_is_folded_down_to_its_cause(void)
{
	g_autoptr(GString) script = new_script();
	int at = 0;

	add_calls(script, &at, 9, "get", "find", 100);
	g_string_append(script, "query(get){ ");
	for (int i = 0; i < 60; i++)
		g_string_append_printf(script, "level%d{ ", i);
	g_string_append(script, "stall{ @50900 } ");
	for (int i = 0; i <= 60; i++)
		g_string_append(script, "} ");
	ASSERT_HAS(text_of(script, 1), "+50.0 us in level0 > (46 more) > level47",
		   "> level59 > stall:", "!level20");
}

static void time_below_the_last_level_is_not_own_time(void)
{
	g_autoptr(GString) script = g_string_new("@0 query{ ");

	for (int i = 0; i < WATCH_LEVELS - 1; i++)
		g_string_append(script, "down{ ");
	g_string_append(script, "last{ deeper{ @50000 }");
	for (int i = 0; i <= WATCH_LEVELS; i++)
		g_string_append(script, " }");
	ASSERT_HAS(text_of(script, 1), "> last (calls: 1)", "!itself");
}

static void earlier_calls_leave_room_for_the_paths_of_a_slow_one(void)
{
	g_autoptr(GString) script = new_script();

	for (int call = 0; call < 300; call++) {
		g_string_append_printf(script, "query{ a%d{ ", call);
		for (int i = 0; i < 250; i++)
			g_string_append_printf(script, "b%d{ } ", i);
		g_string_append_printf(script, "@%d } } ", call + 1);
	}
	g_string_append(script, "query{ stall{ @50300 } }");
	ASSERT_HAS(text_of(script, 1), "+50.0 us in stall");
}

static void a_rare_gap_in_quick_code_blames_no_callee(void)
{
	for (int gaps = 1; gaps <= 5; gaps += 4) {
		g_autoptr(GString) script = new_script();
		int at = 0;

		add_calls(script, &at, 200, "get", "find", 100);
		add_calls(script, &at, gaps, "get", "find", 4000000);
		if (gaps == 1) {
			ASSERT_HAS(
				text_of(script, 1),
				"+~4.00 ms in a gap, perhaps preempted; the thread was in find\n",
				"record --cpu", "\n~ marks", "!slower calls");
		} else { /* chance would not hit so little code so often */
			ASSERT_HAS(text_of(script, 1), "+4.00 ms in find: slower calls", "!gap");
		}
	}
}

static void gaps_that_spare_all_other_code_are_own_time(void)
{
	for (int gaps_elsewhere = 0; gaps_elsewhere <= 20; gaps_elsewhere += 20) {
		g_autoptr(GString) script = new_script();
		int at = 0;

		add_calls(script, &at, 500, "get", "find", 20000);
		add_calls(script, &at, 1000, "get", "parse", 50000);
		add_calls(script, &at, gaps_elsewhere, "get", "parse", 1000000);
		add_calls(script, &at, 20, "get", "find", 4000000);
		ASSERT_HAS(text_of(script, 1), gaps_elsewhere ? "perhaps preempted" : "ms in find");
	}
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(pieces_of_calls_are_counted_as_such),
	UNIT_TEST(the_longest_come_first_with_their_places),
	UNIT_TEST(more_calls_are_told_from_slower_calls),
	UNIT_TEST(own_time_and_new_callees_show),
	UNIT_TEST(recursion_belongs_to_the_outermost_call),
	UNIT_TEST(a_call_is_compared_with_its_kind),
	UNIT_TEST(too_many_kinds_tell_nothing_apart),
	UNIT_TEST(a_deep_chain_is_folded_down_to_its_cause),
	UNIT_TEST(time_below_the_last_level_is_not_own_time),
	UNIT_TEST(earlier_calls_leave_room_for_the_paths_of_a_slow_one),
	UNIT_TEST(a_rare_gap_in_quick_code_blames_no_callee),
	UNIT_TEST(gaps_that_spare_all_other_code_are_own_time),
	CU_TEST_INFO_NULL,
};
