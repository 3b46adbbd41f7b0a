#include "converters/analysis/path_tree.h"
#include "converters/analysis/profile.h"
#include "converters/model/fanout.h"
#include "tests/unit/support/unit.h"
#include "tests/unit/support/written.h"

/* The timeline uses the calls' and threads' data fields, and needs the heap's changes. */
static void a_timeline_and_a_profile_share_one_reading(void)
{
	g_autofree char *alone = written_text(memory_trace(), timeline_new(written_open(), 0));
	struct synthetic *trace = memory_trace();
	struct call_writer *timeline = timeline_new(written_open(), 0);
	struct profile *profile = profile_new(BY_FUNCTION);
	struct fanout fanout = { .branches = { &timeline->consumer, &profile->consumer } };

	fanout_init(&fanout);

	struct run *run = synthetic_read(trace, NULL, &fanout.consumer);

	CU_ASSERT_EQUAL(timeline->finish(timeline, run), 0);
	profile_finish(profile, run);

	g_autofree char *shared = written_close();

	CU_ASSERT_STRING_EQUAL(shared, alone);
	CU_ASSERT(profile->total_ns == 40 && profile->arcs->len == 4);
	timeline->free(timeline);
	profile_free(profile);
	run_free(run);
	synthetic_free(trace);
}

static void it_can_do_only_what_every_branch_can(void)
{
	struct path_tree *tree = path_tree_new(&PATH_COLUMN(MEASURE_TIME), 1, 9);
	struct consumer plain = { 0 };
	struct fanout fanout = { .branches = { &tree->consumer } };

	fanout_init(&fanout);
	CU_ASSERT(fanout.consumer.clone && fanout.consumer.takes_sums && !fanout.consumer.instant);
	fanout.branches[1] = &plain;
	fanout_init(&fanout);
	CU_ASSERT(!fanout.consumer.clone && !fanout.consumer.takes_sums);
	path_tree_free(tree);
}

static void one_branch_can_stop_the_reading(void)
{
	struct consumer stopped = { .stop = true }, going = { 0 };
	struct fanout fanout = { .branches = { &stopped, &going } };

	fanout_init(&fanout);
	fanout.consumer.leave(&fanout.consumer, NULL, NULL);
	CU_ASSERT(fanout.consumer.stop);
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(a_timeline_and_a_profile_share_one_reading),
	UNIT_TEST(it_can_do_only_what_every_branch_can),
	UNIT_TEST(one_branch_can_stop_the_reading),
	CU_TEST_INFO_NULL,
};
