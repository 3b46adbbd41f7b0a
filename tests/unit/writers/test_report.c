#include "converters/writers/report/report.h"
#include "tests/unit/support/hostile_text.h"
#include "tests/unit/support/unit.h"
#include "tests/unit/support/written.h"

/* Frees the trace. */
static char *report_of(struct synthetic *trace, enum profile_by by, struct report_options options)
{
	struct profile *profile = profile_new(by);
	struct run *run = synthetic_read(trace, NULL, &profile->consumer);
	struct error error;

	options.brief = true;
	profile_finish(profile, run);
	CU_ASSERT_EQUAL(report_write(written_open(), profile, run, &options, &error), 0);
	profile_free(profile);
	run_free(run);
	synthetic_free(trace);
	return written_close();
}

static bool has(const char *text, const char *part)
{
	if (!strstr(text, part))
		fprintf(stderr, "\nno \"%s\" in:\n%s", part, text);
	return strstr(text, part) != NULL;
}

/* With times of a second and more, the columns are gprof's to the character. */
static void gprof_layout(void)
{
	g_autofree char *text = report_of(
		annotated_trace(
			"main{ @1000000000 a{ @3000000000 b{ @7000000000 a{ leaf{ @8000000000 "
			"leaf{ @10000000000 } } } } } }"),
		BY_FUNCTION, (struct report_options){ 0 });

	CU_ASSERT(has(text, "  %   cumulative   self              self     total           \n"
			    " time   seconds   seconds    calls   s/call   s/call  name    \n"
			    " 40.00      4.00     4.00        1     4.00     4.00  b\n"
			    " 30.00      7.00     3.00        1     3.00     3.00  leaf\n"
			    " 20.00      9.00     2.00        2     1.00     2.50  a\n"
			    " 10.00     10.00     1.00        1     1.00    10.00  main\n"
			    "\f\n\t\t\tCall graph\n"));
	CU_ASSERT(has(text,
		      "index % time    self  children    called     name\n"
		      "                                                 <spontaneous>\n"
		      "[1]    100.0    1.00    9.00       1         main [1]\n"
		      "                6.00    3.00       1/1           a <cycle 1> [3]\n"
		      "-----------------------------------------------\n"
		      "[2]     90.0    6.00    3.00       1+2       <cycle 1 as a whole> [2]\n"
		      "                2.00    3.00       2             a <cycle 1> [3]\n"
		      "                4.00    0.00       1             b <cycle 1> [4]\n"
		      "-----------------------------------------------\n"));
	CU_ASSERT(has(text,
		      "                                   1             leaf [5]\n"
		      "                3.00    0.00       1/1           a <cycle 1> [3]\n"
		      "[5]     30.0    3.00    0.00       1+1       leaf [5]\n"
		      "                                   1             leaf [5]\n"
		      "-----------------------------------------------\n"
		      "\f\nIndex by function name\n\n"
		      "   [3] a                       [5] leaf                    [2] <cycle 1>\n"
		      "   [4] b                       [1] main\n"));
}

static void short_runs_show_their_times(void)
{
	g_autofree char *text = report_of(annotated_trace("main{ @45678 leaf{ @45681 } }"),
					  BY_FUNCTION, (struct report_options){ 0 });

	CU_ASSERT(has(text, " 0.00        1    45.68     45.68   main\n"));
	CU_ASSERT(has(text, " 0.00        1     0.003     0.003  leaf\n"));

	g_autofree char *for_people =
		report_of(annotated_trace("main{ @45678 leaf{ @45681 } }"), BY_FUNCTION,
			  (struct report_options){ .for_people = true });

	CU_ASSERT(has(for_people, " 45.7 us     3 ns        1     3 ns     3 ns  leaf\n"));
	CU_ASSERT(has(for_people, "[2]      0.0    3 ns    0 ns       1         leaf [2]\n"));
}

static void no_time_begins_with_a_run_of_zeros(void)
{
	g_autofree char *text =
		report_of(annotated_trace("main{ @3000000000 a{ @3000000025 } b{ @3000700025 } c{ "
					  "@3001934025 } }"),
			  BY_FUNCTION, (struct report_options){ 0 });

	CU_ASSERT(!strstr(text, "0.000") && has(text, "us/call"));
	CU_ASSERT(has(text, " 0.025  a\n") && has(text, " 0.001 ") && has(text, " 0.00123 "));
}

static void top_leaves_one_row_for_the_rest(void)
{
	static const char *const rests[] = {
		" 3                    (2 more)\n", "\n\"(2 more)\",,,,3,30,,,,,,3,false,",
		"\"rest\":2,\"calls\":3,\"timed_calls\":3,\"self_ns\":30}"
	};

	for (enum report_format format = REPORT_TEXT; format <= REPORT_JSON; format++) {
		g_autofree char *text = report_of(
			annotated_trace("main{ @70 few{ @80 } few{ @90 } less{ @100 } }"),
			BY_FUNCTION,
			(struct report_options){
				.format = format, .top = 1, .brief = true, .without_graph = true });

		CU_ASSERT(has(text, rests[format]) && has(text, "main") && !strstr(text, "few"));
	}
}

static void unused_functions_show_on_request(void)
{
	g_autofree char *without = report_of(annotated_trace("define=idle main{ @1 }"), BY_FUNCTION,
					     (struct report_options){ 0 });
	g_autofree char *with = report_of(annotated_trace("define=idle main{ @1 }"), BY_FUNCTION,
					  (struct report_options){ .with_unused = true });

	CU_ASSERT(!strstr(without, "idle") && has(with, "   idle\n") && has(with, "idle [2]\n"));
}

static char *measured_report(struct report_options options)
{
	struct synthetic *trace = synthetic_new();

	trace->mode.flags = MODE_MEMORY | MODE_INSTRUCTIONS;
	synthetic_stream(
		trace,
		"main{ executed=4000000 @6000000 sleep{ executed=9 alloc=1,2048 @8000000 } }");
	return report_of(trace, BY_FUNCTION, options);
}

static void other_measures_have_their_table_and_fields(void)
{
	g_autofree char *text = measured_report((struct report_options){ 0 });
	g_autofree char *json = measured_report((struct report_options){ .format = REPORT_JSON });

	CU_ASSERT(has(text, "allocated     freed       net    leaked      peak allocations      "
			    "instructions    calls  function\n"
			    " 2.00 KiB       0 B  2.00 KiB  2.00 KiB  2.00 KiB           1         "
			    "        9        1  sleep\n"
			    "      0 B       0 B       0 B       0 B       0 B           0         "
			    "4,000,000        1  main\n"));
	CU_ASSERT(has(json, "\"leaked_bytes\":2048,\"peak_bytes\":2048,\"allocations\":1,"
			    "\"instructions\":9}") &&
		  !strstr(json, "running_ns"));
	CU_ASSERT(has(json, "sleep has 25.0% of the time") && !strstr(json, "main has"));
}

static void namesakes_are_told_apart(void)
{
	struct synthetic *trace = synthetic_new();

	synthetic_declare(trace, "a",
			  &(struct function){ .source_name = "init", .source_hash = 1 });
	synthetic_declare(trace, "b",
			  &(struct function){ .source_name = "init", .source_hash = 2 });
	synthetic_stream(trace, "a{ @1 } b{ @3 }");

	g_autofree char *text = report_of(trace, BY_FUNCTION, (struct report_options){ 0 });

	CU_ASSERT(has(text, "  init (a.c:1)\n") && has(text, "  init (b.c:1)\n"));
}

static void json_leaves_out_what_is_unknown(void)
{
	g_autofree char *text =
		report_of(annotated_trace("~main{ @5 f{ @6 } f{ @9 } f{ @11 } }"), BY_FUNCTION,
			  (struct report_options){ .format = REPORT_JSON });
	g_autoptr(json_t) json = json_loads(text, 0, NULL);

	CU_ASSERT(json_matches(
		json,
		"{'version':1,'wall_ns':11,'probe_ns':0,'lost_events':0,'complete':true,"
		"'times':'measured','raw':false,'filtered':false,'by':'function','functions':["
		"{'name':'f','short_name':'f','file':'f.c','line':1,'groups':[],'calls':3,'timed_"
		"calls':3,"
		"'self_ns':6,"
		"'total_ns':6,'min_ns':1,'p50_ns':2,'p99_ns':3,'max_ns':3},"
		"{'name':'main','short_name':'main','file':'main.c','line':1,'groups':[],'calls':0,"
		"'timed_calls':0,"
		"'self_ns':5,"
		"'total_ns':11}],'arcs':[{'caller':1,'callee':0,'calls':3,'total_ns':6}]}"));
}

static char *hostile_report(enum report_format format)
{
	struct synthetic *trace = synthetic_new();

	synthetic_declare(trace, "f", &(struct function){ .caption_template = "=" HOSTILE_TEXT });
	synthetic_stream(trace, "f(){ @1 }");
	return report_of(trace, BY_CAPTION, (struct report_options){ .format = format });
}

static void users_text_stays_text(void)
{
	g_autofree char *text = hostile_report(REPORT_TEXT);
	g_autofree char *csv = hostile_report(REPORT_CSV);
	g_autofree char *json_source = hostile_report(REPORT_JSON);
	g_autoptr(json_t) json = json_loads(json_source, 0, NULL);
	const char *name = "";

	CU_ASSERT(has(text, ";\\n\\t") && !strchr(text, '\x1b') && g_utf8_validate(text, -1, NULL));
	CU_ASSERT(has(csv, "complete,short_name\n\"'=\"\"q\"\" ") &&
		  has(csv, "\",1,1,1,1,1,1,1,1,measured,true,\"'="));
	CU_ASSERT(!json_unpack(json, "{s:[{s:s}]}", "rows", "name", &name));
	CU_ASSERT_STRING_EQUAL(name, "=" HOSTILE_TEXT_IN_JSON);
}

static void every_format_says_that_calls_are_missing(void)
{
	static const char *const signs[] = { "The trace is incomplete", ",false,\"f\"\n",
					     "\"complete\":false" };

	for (enum report_format format = REPORT_TEXT; format <= REPORT_JSON; format++) {
		struct synthetic *trace = synthetic_new();

		trace->status.losses = LOSS_DISK_FULL;
		synthetic_stream(trace, "f{ @1");

		g_autofree char *text =
			report_of(trace, BY_FUNCTION, (struct report_options){ .format = format });

		CU_ASSERT(has(text, signs[format]));
	}
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(gprof_layout),
	UNIT_TEST(short_runs_show_their_times),
	UNIT_TEST(no_time_begins_with_a_run_of_zeros),
	UNIT_TEST(top_leaves_one_row_for_the_rest),
	UNIT_TEST(unused_functions_show_on_request),
	UNIT_TEST(other_measures_have_their_table_and_fields),
	UNIT_TEST(namesakes_are_told_apart),
	UNIT_TEST(json_leaves_out_what_is_unknown),
	UNIT_TEST(users_text_stays_text),
	UNIT_TEST(every_format_says_that_calls_are_missing),
	CU_TEST_INFO_NULL,
};
