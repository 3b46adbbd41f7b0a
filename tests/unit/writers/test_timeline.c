
#include "tests/unit/support/hostile_text.h"
#include "tests/unit/support/unit.h"
#include "tests/unit/support/written.h"

static json_t *timeline_of(struct synthetic *trace, uint64_t max_calls)
{
	return written_json(trace, timeline_new(written_open(), max_calls));
}

static const char *text_at(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

static json_t *events_with(const json_t *timeline, const char *key, const char *value)
{
	json_t *events = json_array();
	json_t *event;
	size_t i;

	json_array_foreach(json_object_get(timeline, "traceEvents"), i,
			   event) if (strcmp(text_at(event, key), value) == 0)
		json_array_append(events, event);
	return events;
}

static json_t *first_args(const json_t *timeline, const char *name)
{
	g_autoptr(json_t) events = events_with(timeline, "name", name);

	return json_object_get(json_array_get(events, 0), "args");
}

static void a_slice_has_its_annotations_and_true_times(void)
{
	g_autoptr(json_t) timeline =
		timeline_of(annotated_trace("@0 main{ @1500 query:7(users){ @4001 }? @9000 }"), 0);
	g_autoptr(json_t) slices = events_with(timeline, "ph", "X");

	CU_ASSERT(json_matches(
		slices, "[{'ph':'X','pid':100,'tid':100,'ts':1.5,'dur':2.501,'name':'query',"
			"'cat':'database,io','cname':'yellow','args':{'file':'db.c','line':12,"
			"'call_file':'caller.c','call_line':7,'highlight':true,"
			"'caption':'rows of users','inferred_end':true}},"
			"{'ph':'X','pid':100,'tid':100,'ts':0.0,'dur':9.0,'name':'main',"
			"'args':{'file':'main.c','line':1}}]"));
	CU_ASSERT_PTR_NOT_NULL(first_args(timeline, "process_name"));
	CU_ASSERT_PTR_NOT_NULL(first_args(timeline, "thread_name"));
	CU_ASSERT_PTR_NULL(first_args(timeline, "process_labels"));
}

static void hostile_text_reads_back(void)
{
	for (int max_calls = 0; max_calls < 2; max_calls++) {
		g_autoptr(json_t) timeline =
			timeline_of(annotated_trace("evil(!){ @5 }"), max_calls);
		json_t *args = first_args(timeline, HOSTILE_TEXT_IN_JSON);

		CU_ASSERT_STRING_EQUAL(text_at(args, "caption"), HOSTILE_TEXT_IN_JSON "!");
		CU_ASSERT_STRING_EQUAL(text_at(args, "file"), HOSTILE_TEXT_IN_JSON);
	}
}

static double number_at(const json_t *slices, size_t index, const char *key)
{
	return json_number_value(json_object_get(json_array_get(slices, index), key));
}

static int compare_doubles(const void *left, const void *right)
{
	return (*(const double *)left > *(const double *)right) -
	       (*(const double *)left < *(const double *)right);
}

/* In floating point, as viewers compare. */
static void slices_nest_and_never_touch(void)
{
	g_autofree char *script = random_script(1, 600);
	g_autoptr(json_t) timeline = timeline_of(annotated_trace(script), 0);
	g_autoptr(json_t) slices = events_with(timeline, "ph", "X");

	CU_ASSERT_EQUAL(json_array_size(slices), 600);
	for (size_t later = 0; later < json_array_size(slices); later++) {
		double begin = number_at(slices, later, "ts");
		double end = begin + number_at(slices, later, "dur");

		for (size_t i = 0; i < later; i++) {
			double other_end = number_at(slices, i, "ts") + number_at(slices, i, "dur");

			CU_ASSERT(other_end < begin ||
				  (begin < number_at(slices, i, "ts") && other_end < end));
		}
	}
}

static double *sorted_durations(const json_t *timeline, size_t expected_count)
{
	g_autoptr(json_t) slices = events_with(timeline, "ph", "X");
	double *durations = g_new(double, expected_count);

	CU_ASSERT_EQUAL(json_array_size(slices), expected_count);
	for (size_t i = 0; i < expected_count; i++)
		durations[i] = -number_at(slices, i, "dur");
	qsort(durations, expected_count, sizeof(*durations), compare_doubles);
	return durations;
}

static void max_calls_keeps_the_longest_and_says_so(void)
{
	static const size_t limits[] = { 1, 2, 7, 100, 1499, 1500, 2999, 3000 };
	g_autofree char *script = random_script(2, 3000);
	g_autoptr(json_t) whole = timeline_of(annotated_trace(script), 0);
	g_autofree double *all = sorted_durations(whole, 3000);

	for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
		g_autoptr(json_t) timeline = timeline_of(annotated_trace(script), limits[i]);
		g_autofree double *kept = sorted_durations(timeline, limits[i]);
		json_t *other = json_object_get(timeline, "otherData");

		for (size_t j = 0; j < limits[i]; j++)
			CU_ASSERT_EQUAL(kept[j], all[j]);
		CU_ASSERT_EQUAL(
			(size_t)json_integer_value(json_object_get(other, "calls_left_out")),
			3000 - limits[i]);
		CU_ASSERT_EQUAL(json_array_size(json_object_get(other, "warnings")),
				limits[i] < 3000);
	}
}

static void a_caller_outlasts_callees_with_its_times(void)
{
	g_autoptr(json_t) timeline = timeline_of(annotated_trace("a{ b{ c{ @100 } } }"), 2);

	CU_ASSERT(first_args(timeline, "a") && first_args(timeline, "b") &&
		  !first_args(timeline, "c"));
}

static void an_incomplete_trace_says_so(void)
{
	struct synthetic *trace = synthetic_new();

	trace->status.losses = LOSS_MAX_SIZE;
	trace->last_state = PACKET_STOPPED;
	synthetic_stream(trace, "main{ @5 f{");

	g_autoptr(json_t) timeline = timeline_of(trace, 0);

	CU_ASSERT(
		json_is_false(json_object_get(json_object_get(timeline, "otherData"), "complete")));
	CU_ASSERT(json_is_false(
		json_object_get(first_args(timeline, "incomplete trace"), "complete")));
	CU_ASSERT(json_is_true(json_object_get(first_args(timeline, "f"), "unfinished")));
}

static json_int_t pid_of(const json_t *timeline, const char *name)
{
	g_autoptr(json_t) events = events_with(timeline, "name", name);

	return json_integer_value(json_object_get(json_array_get(events, 0), "pid"));
}

static void images_share_a_pid_unless_they_run_at_once(void)
{
	struct synthetic *trace = synthetic_new();

	synthetic_stream(trace, "first{ @100 }");
	trace->process.begin_ticks += 50;
	synthetic_stream(trace, "@60 beside{ @90 }");
	trace->process.begin_ticks += 100;
	synthetic_stream(trace, "@160 after{ @190 }");

	g_autoptr(json_t) timeline = timeline_of(trace, 0);

	CU_ASSERT_EQUAL(pid_of(timeline, "first"), 100);
	CU_ASSERT_EQUAL(pid_of(timeline, "beside"), 10000000);
	CU_ASSERT_EQUAL(pid_of(timeline, "after"), 100);
}

static json_int_t heap_at(const json_t *points, size_t index)
{
	return json_integer_value(
		json_object_get(json_object_get(json_array_get(points, index), "args"), "bytes"));
}

static void slices_have_bytes_and_the_heap_a_counter(void)
{
	static const json_int_t heap[] = { 8, 40, 140, 40 };
	g_autoptr(json_t) timeline = timeline_of(memory_trace(), 10);
	g_autoptr(json_t) points = events_with(timeline, "ph", "C");

	CU_ASSERT(json_matches(first_args(timeline, "drop"),
			       "{'file':'drop.c','line':1,'freed_bytes':100,'net_bytes':-100}"));
	CU_ASSERT_EQUAL(json_array_size(points), G_N_ELEMENTS(heap));
	for (size_t i = 0; i < G_N_ELEMENTS(heap); i++)
		CU_ASSERT_EQUAL(heap_at(points, i), heap[i]);
}

/* Two threads take turns to allocate a byte every nanosecond. */
static void a_busy_heap_has_fewer_points_and_each_is_exact(void)
{
	enum {
		CHANGES = 150000
	};
	struct synthetic *trace = synthetic_new();

	trace->mode.flags = MODE_MEMORY;
	for (int thread = 0; thread < 2; thread++) {
		g_autoptr(GString) script = g_string_new(NULL);

		g_string_printf(script, "thread=%d f{", 101 + thread);
		for (int now = 1 + thread; now <= CHANGES; now += 2)
			g_string_append_printf(script, " @%d alloc=%d,1", now, now);
		synthetic_stream(trace, script->str);
	}

	g_autoptr(json_t) timeline = timeline_of(trace, 0);
	g_autoptr(json_t) points = events_with(timeline, "ph", "C");
	size_t count = json_array_size(points);

	CU_ASSERT(count > 10000 && count < 40000);
	CU_ASSERT_EQUAL(heap_at(points, count - 1), CHANGES);
	for (size_t i = 0; i < count; i++)
		CU_ASSERT_DOUBLE_EQUAL(1000 * number_at(points, i, "ts"),
				       (double)heap_at(points, i), 0.01);
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(a_slice_has_its_annotations_and_true_times),
	UNIT_TEST(hostile_text_reads_back),
	UNIT_TEST(slices_nest_and_never_touch),
	UNIT_TEST(max_calls_keeps_the_longest_and_says_so),
	UNIT_TEST(a_caller_outlasts_callees_with_its_times),
	UNIT_TEST(an_incomplete_trace_says_so),
	UNIT_TEST(images_share_a_pid_unless_they_run_at_once),
	UNIT_TEST(slices_have_bytes_and_the_heap_a_counter),
	UNIT_TEST(a_busy_heap_has_fewer_points_and_each_is_exact),
	CU_TEST_INFO_NULL,
};
