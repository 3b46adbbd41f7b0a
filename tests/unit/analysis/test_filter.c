#include "tests/unit/support/synthetic.h"
#include "tests/unit/support/transcript.h"
#include "tests/unit/support/unit.h"

static struct synthetic *example(void)
{
	struct synthetic *trace = synthetic_new();

	synthetic_declare(trace, "query",
			  &(struct function){ .source_name = "db::query(int, char)",
					      .bare_name = "db::query",
					      .alias = "ask",
					      .groups = "database,io",
					      .caption_template = "#{s}" });
	synthetic_declare(trace, "mix", &(struct function){ .flags = FUNCTION_STATIC });
	synthetic_stream(trace, "main{ @10 query(a){ @20 mix{ @30 log{ @35 } @50 } @60 } "
				"@70 log{ @72 } @100 }");
	synthetic_stream(trace, "thread=101 @200 mix{ @201 }");
	return trace;
}

static GPtrArray *globs(const char *list)
{
	GPtrArray *made = NULL;

	globs_add(&made, list);
	return made;
}

static GArray *one_id(uint32_t id)
{
	return g_array_append_val(g_array_new(FALSE, FALSE, sizeof id), id);
}

static struct filter range(uint64_t begin_ns, uint64_t end_ns)
{
	return (struct filter){ .has_range = true,
				.range_begin_ns = begin_ns,
				.range_end_ns = end_ns };
}

/* `expected` is a transcript, or the message of an error. */
static bool gives(struct filter filter, const char *expected)
{
	struct synthetic *trace = example();
	struct transcript transcript = transcript_new();
	struct run *run = run_new();
	struct error error;

	if (read_as_commands_do(run, (const char *[]){ trace->path, NULL }, &filter,
				&transcript.consumer, &error) < 0)
		g_string_assign(transcript.text, error.message);
	run_free(run);
	filter_clear(&filter);
	synthetic_free(trace);
	return transcript_is(&transcript, expected);
}

static void inside_makes_roots(void)
{
	const char *query = "ask(a){ mix{ log{ }5/5 }30/25 }50/20";

	CU_ASSERT(gives((struct filter){ .inside = globs("db::*") }, query));
	CU_ASSERT(gives((struct filter){ .inside = globs("ask") }, query));
	CU_ASSERT(gives((struct filter){ .inside = globs("db::query(int\\, char)") }, query));
	CU_ASSERT(gives((struct filter){ .inside = globs("ask,log"), .depth = 1 },
			"ask(a){ }50/50 log{ }2/2"));
}

static void hidden_time_stays_with_the_caller(void)
{
	CU_ASSERT(gives((struct filter){ .not_inside = globs("mix") },
			"main{ ask(a){ }50/50 log{ }2/2 }100/48"));
	CU_ASSERT(gives((struct filter){ .depth = 1 }, "main{ }100/100 mix{ }1/1"));
	CU_ASSERT(gives((struct filter){ .min_duration_ns = 30 },
			"main{ ask(a){ mix{ }30/30 }50/20 }100/50"));
	CU_ASSERT(gives((struct filter){ .groups = globs("io") }, "ask(a){ }50/50"));
	CU_ASSERT(gives((struct filter){ .hide_static = true },
			"main{ ask(a){ log{ }5/5 }50/45 log{ }2/2 }100/48 mix{ }1/1"));
}

static void threads_and_processes(void)
{
	CU_ASSERT(gives((struct filter){ .tids = one_id(101), .pids = one_id(100) }, "mix{ }1/1"));
}

static void a_range_cuts_calls(void)
{
	CU_ASSERT(gives(range(40, 71), "~main{ ~ask(a){ ~mix{ }10/10 }20/10 log{ }~1/1 }~31/10"));
	CU_ASSERT(gives(range(70, 72), "~main{ log{ }2/2 }~2/0"));
	CU_ASSERT(gives(range(60, 70), "~main{ }~10/10"));
	CU_ASSERT(gives(range(80, 90), "~main{ }~10/10"));
}

static void matching_nothing_is_an_error(void)
{
	CU_ASSERT(gives((struct filter){ .inside = globs("log,mian") },
			"no function in the trace matches 'mian'; did you mean 'main'?"));
	CU_ASSERT(gives((struct filter){ .not_inside = globs("query") },
			"no function in the trace matches 'query'; did you mean 'db::query'?"));
	CU_ASSERT(gives((struct filter){ .groups = globs("databse") },
			"no group in the trace matches 'databse'; did you mean 'database'?"));
	CU_ASSERT(gives((struct filter){ .pids = one_id(101) },
			"the trace has no process 101; 'ctrace info' lists them"));
	CU_ASSERT(gives((struct filter){ .min_duration_ns = 101 },
			"no call in the trace passes the filters"));
	CU_ASSERT(gives(range(300, 400), "the range begins after the trace, which lasts 201 ns"));
}

struct sums {
	struct consumer consumer;
	uint64_t calls;
	uint64_t self_ns;
};

static void add_up(struct consumer *self, struct thread *thread, struct call *call)
{
	(void)thread;
	((struct sums *)self)->calls += call_self(call, MEASURE_CALLS);
	((struct sums *)self)->self_ns += call->self_ns;
}

static struct synthetic *random_trace(GRand *random, uint64_t *end_ns)
{
	struct synthetic *trace = synthetic_new();
	g_autoptr(GString) script = g_string_new("main{ ");
	int depth = 0;

	*end_ns = 0;
	for (int i = 0; i < 300; i++) {
		bool enters = !depth || g_rand_boolean(random);

		*end_ns += g_rand_int_range(random, 0, 4) * 10;
		g_string_append_printf(script, "@%u ", (unsigned)*end_ns);
		g_string_append_printf(script, enters ? "f%d{ " : "} ",
				       g_rand_int_range(random, 0, 3));
		depth += enters ? 1 : -1;
	}
	trace->process.cost.inside = 4300;
	trace->process.cost.total = 11700;
	synthetic_stream(trace, script->str);
	return trace;
}

static void ranges_add_up_to_the_whole(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < 100; round++) {
		uint64_t end_ns;
		struct synthetic *trace = random_trace(random, &end_ns);
		uint64_t cut_ns = g_rand_int_range(random, 1, end_ns / 5) * 5;
		struct filter halves[] = { range(0, cut_ns), range(cut_ns, UINT64_MAX) };
		struct sums whole = { .consumer.leave = add_up }, parts = whole;

		run_free(synthetic_read(trace, NULL, &whole.consumer));
		for (int i = 0; i < 2; i++) {
			struct transcript checked = transcript_new();

			run_free(synthetic_read(trace, &halves[i], &parts.consumer));
			halves[i].min_duration_ns = round % 40;
			halves[i].depth = round % 7;
			run_free(synthetic_read(trace, &halves[i], &checked.consumer));
			g_string_free(checked.text, TRUE);
		}
		CU_ASSERT(parts.calls == whole.calls && parts.self_ns == whole.self_ns);
		synthetic_free(trace);
	}
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(inside_makes_roots),
	UNIT_TEST(hidden_time_stays_with_the_caller),
	UNIT_TEST(threads_and_processes),
	UNIT_TEST(a_range_cuts_calls),
	UNIT_TEST(matching_nothing_is_an_error),
	UNIT_TEST(ranges_add_up_to_the_whole),
	CU_TEST_INFO_NULL,
};
