#include <libxml/parser.h>
#include <libxml/xpath.h>

#include "converters/writers/flame/flame.h"
#include "tests/unit/support/hostile_text.h"
#include "tests/unit/support/unit.h"
#include "tests/unit/support/written.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

#define ELEMENT(name) "*[local-name()='" name "']"
#define FRAME(name) "//*[starts-with(" ELEMENT("title") ",'" name " (')]/"

static xmlDoc *draw(struct synthetic *trace, struct flame_options options)
{
	struct path_column columns[] = { PATH_COLUMN(MEASURE_CALLS), PATH_COLUMN(MEASURE_TIME) };
	struct path_tree *tree = path_tree_new(columns, 2, FLAME_MAX_DEPTH);
	struct run *run = synthetic_read(trace, NULL, &tree->consumer);

	path_tree_finish(tree, run);
	options.weight_column = 1;
	flame_write_svg(written_open(), tree, run, &options);
	path_tree_free(tree);
	run_free(run);
	synthetic_free(trace);

	g_autofree char *source = written_close();
	xmlDoc *document = xmlParseDoc((const xmlChar *)source);

	CU_ASSERT(strlen(source) < 2000000);
	CU_ASSERT_PTR_NOT_NULL_FATAL(document);
	return document;
}

/* Good until the next query. */
static const char *query(xmlDoc *document, const char *path)
{
	static xmlChar *text;
	xmlXPathContext *context = xmlXPathNewContext(document);
	xmlXPathObject *found = xmlXPathEval((const xmlChar *)path, context);

	xmlFree(text);
	text = xmlXPathCastToString(found);
	xmlXPathFreeObject(found);
	xmlXPathFreeContext(context);
	return (const char *)text;
}

static json_t *data_of(xmlDoc *document)
{
	return json_loads(query(document, "//*[@id='data']"), 0, NULL);
}

static const char two_callers[] = "main{ z{ @10 mix{ @40 } } a{ mix{ @90 } mix{ @100 } } }";

static void frames_go_by_name_and_are_as_wide_as_they_weigh(void)
{
	g_autoptr(xmlDoc) svg = draw(annotated_trace(two_callers), (struct flame_options){ 0 });
	g_autoptr(json_t) data = data_of(svg);

	CU_ASSERT_STRING_EQUAL(query(svg, FRAME("a") "*/@width"), "708.0");
	CU_ASSERT_STRING_EQUAL(query(svg, FRAME("z") "*/@x"), "718.0");
	CU_ASSERT_STRING_EQUAL(query(svg, FRAME("z") "*"),
			       "z (40 ns, 40.0%)\ncalls 1, self 10 ns\nz.c:1");
	CU_ASSERT_STRING_EQUAL(query(svg, FRAME("z") "*/@y < " FRAME("main") "*/@y"), "true");
	CU_ASSERT(json_matches(json_object_get(data, "frames"),
			       "[[0,0,0,0,100],[1,1,1,0,100],[2,2,1,0,60],[3,3,2,60,60],"
			       "[2,4,1,10,40],[3,3,1,30,30]]"));
}

static void inverted_hangs_and_reverse_starts_at_the_work(void)
{
	g_autoptr(xmlDoc) svg = draw(annotated_trace(two_callers),
				     (struct flame_options){ .inverted = true, .reverse = true });
	g_autoptr(json_t) data = data_of(svg);

	CU_ASSERT_STRING_EQUAL(query(svg, FRAME("a") "*/@y > " FRAME("mix") "*/@y"), "true");
	/* all; mix, from a from main, from z from main; z, from main */
	CU_ASSERT(
		json_matches(json_object_get(data, "frames"),
			     "[[0,0,0,0,100],[1,1,3,0,90],[2,2,2,0,60],[3,3,2,60,60],[2,4,1,0,30],"
			     "[3,3,1,30,30],[1,4,1,0,10],[2,3,1,10,10]]"));
}

static void annotations_show(void)
{
	g_autoptr(xmlDoc) svg =
		draw(annotated_trace("query(a){ @1 } query(b){ @3 } query(c){ @6 } query(d){ @10 } "
				     "query(b){ @30 } "
				     "query(e){ @35 } query(f){ @41 } query(f){ @42 }"),
		     (struct flame_options){ 0 });

	CU_ASSERT_STRING_EQUAL(
		query(svg, FRAME("query") "*"),
		"query (42 ns, 100.0%)\ncalls 8, self 42 ns\ndb.c:12\ngroups database,io\n"
		"20 ns: rows of b\n6 ns: rows of f\n5 ns: rows of e\n4 ns: rows of d\n"
		"3 ns: rows of c");
	CU_ASSERT_STRING_EQUAL(query(svg, FRAME("query") "@class"), "frame highlight");
	CU_ASSERT_STRING_EQUAL(query(svg, "//*[@class='key']"), "database");
}

static void hostile_text_reads_back(void)
{
	g_autoptr(xmlDoc) svg = draw(annotated_trace("evil(!){ @5 }"),
				     (struct flame_options){ .title = HOSTILE_TEXT });
	g_autoptr(json_t) data = data_of(svg);
	const char *caption = "";
	int ignored;

	CU_ASSERT_STRING_EQUAL(query(svg, "//*[@class='heading']"), HOSTILE_TEXT_IN_XML);
	CU_ASSERT(g_str_has_suffix(query(svg, "//*[@class='frame'][2]/*"),
				   "5 ns: " HOSTILE_TEXT_IN_XML "!"));
	CU_ASSERT_STRING_EQUAL(query(svg, "count(//" ELEMENT("img") ")"), "0");
	json_unpack(json_array_get(json_array_get(json_object_get(data, "frames"), 1), 5),
		    "{s:[[i,s]]}", "captions", &ignored, &caption);
	CU_ASSERT_STRING_EQUAL(caption, HOSTILE_TEXT_IN_JSON "!");
}

static void an_incomplete_or_empty_trace_is_drawn(void)
{
	struct synthetic *trace = synthetic_new();

	trace->status.losses = LOSS_DISK_FULL;
	synthetic_stream(trace, "f{ }");

	g_autoptr(xmlDoc) svg = draw(trace, (struct flame_options){ 0 });

	CU_ASSERT(g_str_has_prefix(query(svg, "//*[@class='warning']"), "Incomplete trace: "));
}

static void deep_recursion_is_flattened(void)
{
	g_autofree char *script = recursion_script(20000);

	for (int reverse = 0; reverse < 2; reverse++) {
		g_autoptr(xmlDoc) svg =
			draw(annotated_trace(script), (struct flame_options){ .reverse = reverse });

		CU_ASSERT_STRING_EQUAL(query(svg, "count(" FRAME("[deeper calls]") ".)"), "1");
	}
}

static void a_profile_both_deep_and_wide_stays_small(void)
{
	g_autoptr(GString) script = g_string_new(NULL);
	int now = 0;

	for (int tower = 0; tower < 200; tower++) {
		g_string_append_printf(script, "tower%d{ ", tower);
		for (int i = 0; i < 400; i++)
			g_string_append_printf(script, "@%d %s ", now++,
					       i < 200 ? "evil(!){" : "}");
		g_string_append(script, "} ");
	}

	g_autoptr(xmlDoc) svg = draw(annotated_trace(script->str), (struct flame_options){ 0 });

	CU_ASSERT_STRING_EQUAL(query(svg, "count(" FRAME("tower199") ".)"), "1");
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(frames_go_by_name_and_are_as_wide_as_they_weigh),
	UNIT_TEST(inverted_hangs_and_reverse_starts_at_the_work),
	UNIT_TEST(annotations_show),
	UNIT_TEST(hostile_text_reads_back),
	UNIT_TEST(an_incomplete_or_empty_trace_is_drawn),
	UNIT_TEST(deep_recursion_is_flattened),
	UNIT_TEST(a_profile_both_deep_and_wide_stays_small),
	CU_TEST_INFO_NULL,
};
