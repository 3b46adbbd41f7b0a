/* Each pre-pass sees the trace before the main pass does, in a run of its own. */
#include "converters/readers/traces.h"
#include "tests/unit/support/synthetic.h"
#include "tests/unit/support/unit.h"

struct counter {
	struct prepass prepass;
	int calls;
	int stop_at;
	bool came_first;
};

static void count(struct consumer *self, struct thread *thread, struct call *call)
{
	struct counter *counter = (struct counter *)self;

	(void)thread, (void)call;
	self->stop = ++counter->calls == counter->stop_at;
}

static void begin(struct prepass *self)
{
	((struct counter *)self)->calls = 0;
}

static void end(struct prepass *self, struct run *main_run)
{
	((struct counter *)self)->came_first = self->run->calls && !main_run->calls;
}

static void prepasses_are_independent(void)
{
	const struct prepass counting = { { .leave = count }, .begin = begin, .end = end };
	struct counter hasty = { counting, .stop_at = 1 }, thorough = { .prepass = counting };
	struct prepass heap = heap_prepass();
	struct synthetic *trace = synthetic_new();
	struct run *run = run_new();
	struct error error;

	trace->mode.flags = MODE_MEMORY;
	synthetic_stream(trace, "a{ alloc=1,8 alloc=2,32 } | b{ } | c{ free=1,8 }");
	CU_ASSERT(
		!traces_read(run, (const char *[]){ trace->path, NULL },
			     (struct prepass *[]){ &hasty.prepass, &heap, &thorough.prepass, NULL },
			     &(struct consumer){ 0 }, &error));
	CU_ASSERT(hasty.came_first && thorough.came_first);
	CU_ASSERT_EQUAL(hasty.calls, 1);
	CU_ASSERT_EQUAL(thorough.calls, 3);
	CU_ASSERT_EQUAL(run->calls, 3);
	CU_ASSERT_EQUAL(run->leaked.bytes, 32);
	run_free(run);
	synthetic_free(trace);
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(prepasses_are_independent),
	CU_TEST_INFO_NULL,
};
