#include <inttypes.h>

#include "converters/writers/calls/slices.h"
#include "tests/unit/support/unit.h"
#include "tests/unit/support/written.h"

/* A timeline that is written in order of time, as "f@10{ }@20". */
struct told {
	struct slices slices;
	FILE *out;
};

static void tell_begin(struct slices *slices, const struct thread *thread, const struct site *site,
		       uint64_t time_ns)
{
	(void)thread;
	fprintf(((struct told *)slices)->out, "%s@%" PRIu64 "{ ", site->function->label, time_ns);
}

static void tell_end(struct slices *slices, const struct kept_call *slice)
{
	fprintf(((struct told *)slices)->out, "%s}@%" PRIu64 " ", slice->caption ?: "",
		slice->begin_ns + slice->duration_ns);
}

static int finish(struct call_writer *writer, struct run *run)
{
	struct told *told = (struct told *)writer;

	slices_finish(&told->slices, run);
	for (const char **notice = told->slices.notices; *notice; notice++)
		fprintf(told->out, "[%s]", *notice);
	return 0;
}

static void free_told(struct call_writer *writer)
{
	slices_clear((struct slices *)writer);
	g_free(writer);
}

static char *told_of(const char *script)
{
	struct told *told = g_new0(struct told, 1);

	slices_init(&told->slices, &(struct slice_output){ tell_begin, .slice = tell_end }, 0);
	told->slices.writer.finish = finish;
	told->slices.writer.free = free_told;
	told->out = written_open();
	return written_text(annotated_trace(script), &told->slices.writer);
}

static void slices_may_touch_without_spacing(void)
{
	g_autofree char *text = told_of("@5 a{ b{ } b{ @9 } }");

	CU_ASSERT_STRING_EQUAL(text, "a@5{ b@5{ }@5 b@5{ }@9 }@9 ");
}

static void a_piece_begins_only_if_it_is_shown(void)
{
	g_autofree char *text =
		told_of("main{ counting=0 @100 work=1 *f{ *g{ sample=2 } } "
			"@200 work=1 *f{ *g{ } @210 *h{ @220 t{ @300 } } } "
			"@400 work=1 *f{ *g{ sample=2 @50400 } } } main>f=9 f>g=9 f>h=9");

	CU_ASSERT_STRING_EQUAL(text, "main@0{ f@200{ h@210{ t@220{ }@300 }@300 }@300 "
				     "f@400{ g@400{ }@50400 }@50400 }@50400 [timed calls only]");
}

static void calls_are_folded_from_one_depth_on(void)
{
	g_autofree char *fitting = recursion_script(SLICES_FOLD_DEPTH);
	g_autofree char *deep = recursion_script(SLICES_FOLD_DEPTH + 2);

	ASSERT_HAS(told_of(fitting), "f@", "!deep");
	ASSERT_HAS(told_of(deep), "[deeper calls]@", "{ f and 1 call in it}",
		   "[deep calls folded]");
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(slices_may_touch_without_spacing),
	UNIT_TEST(a_piece_begins_only_if_it_is_shown),
	UNIT_TEST(calls_are_folded_from_one_depth_on),
	CU_TEST_INFO_NULL,
};
