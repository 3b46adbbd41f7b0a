#include "common/base/spill_buffer.h"
#include "tests/unit/support/hostile_text.h"
#include "tests/unit/support/unit.h"
#include "tests/unit/support/written.h"

static json_t *dump_of(struct synthetic *trace)
{
	return written_json(trace, forp_new(written_open()));
}

static void the_stack_is_flat_and_in_entry_order(void)
{
	g_autoptr(json_t) dump = dump_of(annotated_trace(
		"@0 main{ @1000 query:7(users){ @1500 f{ @2000 }? @3000 } g{ @3500 } @9000 } end "
		"thread=101 work{ @9500 } end"));

	CU_ASSERT(json_matches(
		dump,
		"{'stack':[{'file':'main.c','function':'{main}','usec':9.5,'level':0},"
		"{'function':'main','usec':9.0,'pusec':0.0,'level':1,'parent':0,'tid':100},"
		"{'file':'caller.c','lineno':7,'function':'query','highlight':true,'groups':['"
		"database','io'],"
		"'caption':'rows of users','usec':2.0,'pusec':0.0,'level':2,'parent':1,'tid':100},"
		"{'function':'f','usec':0.5,'pusec':0.0,'level':3,'parent':2,'tid':100,'inferred_"
		"end':true},"
		"{'function':'g','usec':0.5,'pusec':0.0,'level':2,'parent':1,'tid':100},"
		"{'function':'work','usec':0.5,'pusec':0.0,'level':1,'parent':0,'tid':101}],'"
		"inspect':{}}"));
}

static json_t *field_of(const json_t *dump, size_t index, const char *key)
{
	return json_object_get(json_array_get(json_object_get(dump, "stack"), index), key);
}

static void the_probes_cost_stands_apart(void)
{
	struct synthetic *trace = synthetic_new();

	trace->process.cost.inside = 20000;
	trace->process.cost.total = 50000;
	synthetic_stream(trace, "@0 f{ @1020 }");

	g_autoptr(json_t) dump = dump_of(trace);

	CU_ASSERT(json_matches(field_of(dump, 1, "pusec"), "0.05"));
	CU_ASSERT_DOUBLE_EQUAL(json_number_value(field_of(dump, 1, "usec")), 1.0, 0.0101);
}

static void a_member_has_its_class(void)
{
	static const char *const cases[][3] = {
		{ "ns::Shape::area", "ns::Shape", "area" },
		{ "Map<a::b, c>::get<d::e>", "Map<a::b, c>", "get<d::e>" },
		{ "Text::operator std::string", "Text", "operator std::string" },
		{ "operators::Less::operator<", "operators::Less", "operator<" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct synthetic *trace = synthetic_new();

		synthetic_declare(
			trace, "f",
			&(struct function){ .bare_name = cases[i][0], .flags = FUNCTION_MEMBER });
		synthetic_stream(trace, "f{ }");

		g_autoptr(json_t) dump = dump_of(trace);

		CU_ASSERT_STRING_EQUAL(json_string_value(field_of(dump, 1, "class")), cases[i][1]);
		CU_ASSERT_STRING_EQUAL(json_string_value(field_of(dump, 1, "function")),
				       cases[i][2]);
	}
}

static void hostile_text_reads_back(void)
{
	g_autoptr(json_t) dump = dump_of(annotated_trace("evil(!){ @5 }"));

	CU_ASSERT_STRING_EQUAL(json_string_value(field_of(dump, 1, "caption")),
			       HOSTILE_TEXT_IN_JSON "!");
	CU_ASSERT_STRING_EQUAL(json_string_value(json_array_get(field_of(dump, 1, "groups"), 0)),
			       HOSTILE_TEXT_IN_JSON);
}

static void a_spill_gives_back_what_outgrew_its_memory(void)
{
	g_autofree struct spill_buffer *spill = g_new0(struct spill_buffer, 1);
	const uint64_t count = 5 * SPILL_BUFFER_BYTES / 2 / sizeof(uint64_t[3]);
	uint64_t record[3] = { 0 };
	uint64_t wrong = 0;

	for (record[0] = 0; record[0] < count; record[0]++)
		spill_buffer_append(spill, record, sizeof(record));
	for (uint64_t i = 0; i < count; i += 1000)
		spill_buffer_patch(spill, i * sizeof(record) + sizeof(i), &i, sizeof(i));
	CU_ASSERT(spill->has_file);
	spill_buffer_rewind(spill);
	for (uint64_t i = 0; i < count; i++)
		wrong += !spill_buffer_read(spill, i * sizeof(record), record, sizeof(record)) ||
			 record[0] != i || record[1] != (i % 1000 ? 0 : i);
	CU_ASSERT_EQUAL(wrong, 0);
	CU_ASSERT_FALSE(spill_buffer_read(spill, count * sizeof(record), record, sizeof(record)));
	spill_buffer_close(spill);
}

static void bytes_are_signed_and_include_callees(void)
{
	static const char *const bytes[] = { "40", "32", "32", "100", "-100" };
	g_autoptr(json_t) dump = dump_of(memory_trace());

	for (size_t i = 0; i < G_N_ELEMENTS(bytes); i++)
		CU_ASSERT(json_matches(field_of(dump, i, "bytes"), bytes[i]));
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(the_stack_is_flat_and_in_entry_order),
	UNIT_TEST(the_probes_cost_stands_apart),
	UNIT_TEST(a_member_has_its_class),
	UNIT_TEST(hostile_text_reads_back),
	UNIT_TEST(a_spill_gives_back_what_outgrew_its_memory),
	UNIT_TEST(bytes_are_signed_and_include_callees),
	CU_TEST_INFO_NULL,
};
