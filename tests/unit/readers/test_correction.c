/* What holds of corrected times, whatever the calls, the probes' cost and the filters. */
#include "converters/analysis/profile.h"
#include "tests/unit/support/commands.h"
#include "tests/unit/support/unit.h"
#include "tests/unit/support/written.h"

enum {
	SEEDS = 120,
	EVENTS = 400
};

static struct synthetic *random_trace(GRand *random)
{
	static const char *const entries[] = { "", "", "", "", "~", "+" };
	static const char *const exits[] = { "}", "}", "}", "}", "}?", "}~" };
	static const int steps_ns[] = { 0, 0, 1, 10, 30, 70, 200 };
	struct synthetic *trace = synthetic_new();

	/* A damaged trace may claim more inside a call than in all. */
	trace->process.cost.inside = g_rand_int_range(random, 0, 100000);
	trace->process.cost.total = g_rand_int_range(random, 0, 200000);
	for (int tid = 1; tid <= 2; tid++) {
		g_autoptr(GString) script = g_string_new(NULL);

		g_string_printf(script, "thread=%d", tid);
		for (int i = 0, now = 0, depth = 0; i < EVENTS; i++) {
			int kind = g_rand_int_range(random, 0, G_N_ELEMENTS(entries));
			int function = g_rand_int_range(random, 0, 5);
			int choice = g_rand_int_range(random, 0, 14);

			now += steps_ns[g_rand_int_range(random, 0, G_N_ELEMENTS(steps_ns))];
			g_string_append_printf(script, " @%d ", now);
			if (choice == 12) {
				g_string_append_printf(script, "pause=%d", 20 * function);
			} else if (choice == 13 && depth) {
				g_string_append_printf(script, "^f%d", function);
			} else if (choice >= depth) {
				g_string_append_printf(script, "%sf%d{", entries[kind], function);
				depth++;
			} else {
				g_string_append(script, exits[kind]);
				depth--;
			}
		}
		synthetic_stream(trace, script->str);
	}
	return trace;
}

/* Those that choose by corrected time would keep other calls of a raw reading. */
static struct filter filter_for(unsigned seed, bool by_true_time_only)
{
	const struct filter filters[] = {
		{ 0 },
		{ .depth = 3 },
		{ .has_range = true, .range_begin_ns = 3001, .range_end_ns = 12007 },
		{ .min_duration_ns = 40 },
	};

	return filters[seed % (by_true_time_only ? 2 : G_N_ELEMENTS(filters))];
}

static void enter(struct consumer *self, struct thread *thread, struct call *call)
{
	(void)self;
	(void)thread;
	call->data.number = 0;
}

/* A negative time would wrap round, and be longer than the true one. */
static void check_call(struct consumer *self, struct thread *thread, struct call *call)
{
	(void)self;
	(void)thread;
	CU_ASSERT(call->begin_ns <= call->end_ns);
	CU_ASSERT(call->total_ns <= call->end_ns - call->begin_ns);
	CU_ASSERT(call->data.number <= call->total_ns);
	CU_ASSERT(call->self_ns == call->total_ns - call->data.number);
	if (call->depth)
		call_parent(call)->data.number += call->total_ns;
}

static void no_time_is_negative_and_callees_fit_their_caller(void)
{
	for (unsigned seed = 0; seed < SEEDS; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		struct synthetic *trace = random_trace(random);
		struct filter filter = filter_for(seed, false);
		struct run *run = synthetic_read(
			trace, &filter, &(struct consumer){ .enter = enter, .leave = check_call });

		CU_ASSERT(run->complete && run->calls > EVENTS / 2);
		run_free(run);
		synthetic_free(trace);
	}
}

static struct profile *read_profile(const struct synthetic *trace, const struct filter *filter,
				    struct run *run)
{
	struct profile *profile = profile_new(BY_FUNCTION);

	run->min_shard_bytes = 1;
	command_read(&(struct way){ { trace->path }, filter, .run = run }, &profile->consumer);
	profile_finish(profile, run);
	return profile;
}

static void uncertain_means_over_half_taken_out(void)
{
	unsigned seen[2] = { 0, 0 };

	for (unsigned seed = 0; seed < SEEDS; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		struct synthetic *trace = random_trace(random);
		struct filter filter = filter_for(seed, true);
		struct run *run = run_new(), *raw_run = run_new();

		raw_run->raw = true;

		struct profile *corrected = read_profile(trace, &filter, run);
		struct profile *raw = read_profile(trace, &filter, raw_run);

		for (guint i = 0; i < raw->rows->len; i++) {
			const struct row *row = corrected->rows->pdata[i],
					 *raw_row = raw->rows->pdata[i];

			CU_ASSERT_EQUAL(row_doubt(row), 2 * row->self_ns < raw_row->self_ns);
			CU_ASSERT_FALSE(row_doubt(raw_row));
			seen[row_doubt(row)]++;
		}
		profile_free(corrected);
		profile_free(raw);
		run_free(run);
		run_free(raw_run);
		synthetic_free(trace);
	}
	CU_ASSERT(seen[false] > SEEDS && seen[true] > SEEDS);
}

/* The probes take 10 ns of each call of `query`, and 10 ns of its caller. */
static struct synthetic *short_query(const char *script)
{
	struct synthetic *trace = synthetic_new();

	trace->process.cost.inside = 10000;
	trace->process.cost.total = 20000;
	synthetic_stream(trace, script);
	return trace;
}

static void every_output_says_so_unless_raw(void)
{
	static const struct {
		command *write;
		enum report_format format;
		const char *sign;
	} outputs[] = {
		{ command_report, REPORT_JSON, "\"total_ns\":5,\"uncertain\":true" },
		{ command_report, REPORT_CSV, ",4,2,true,measured,true," },
		{ command_flame, REPORT_TEXT, "query.c:1\nuncertain self time" },
		{ command_flame, REPORT_TEXT, "\"query.c\",\"line\":1,\"uncertain\":\"uncertain" },
		{ command_page, REPORT_TEXT, "the probes cost more than it\",\"calls\":2," },
		{ command_slowest, REPORT_TEXT, "~3 ns in query itself\n" },
		{ command_slowest, REPORT_JSON, "\"uncertain_functions\":[\"query\"]" },
		{ command_diff, REPORT_TEXT, "~ before a change marks an uncertain self time" },
		{ command_diff, REPORT_JSON, "\"uncertain\":true,\"old_calls\":1" },
	};
	struct synthetic *old = short_query("main{ @50 query{ @61 } @100 }");
	struct synthetic *new = short_query("main{ @50 query{ @64 } @100 }");

	for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
		for (int raw = 0; raw < 2; raw++) {
			struct way way = { { old->path, new->path },
					   .raw = raw,
					   .format = outputs[i].format };
			g_autofree char *text = command_output(outputs[i].write, way);

			CU_ASSERT_EQUAL(!strstr(text, outputs[i].sign), raw);
			CU_ASSERT_PTR_NULL(strstr(text, "main (uncertain)"));
		}
	}
	synthetic_free(old);
	synthetic_free(new);
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(no_time_is_negative_and_callees_fit_their_caller),
	UNIT_TEST(uncertain_means_over_half_taken_out),
	UNIT_TEST(every_output_says_so_unless_raw),
	CU_TEST_INFO_NULL,
};
