/* Random call trees lose LTTng events in every way that sessions do. */
#include <glib.h>

#include "converters/readers/lttng/thread.h"
#include "tests/unit/support/unit.h"

enum {
	SEEDS = 40,
	CALLS = 3000,
	MAX_DEPTH = 12,
	RESTATE_EVERY = 200,
	KINDS = 4
};

/* By serial number, from 1. */
struct true_call {
	struct site site;
	uint32_t caller;
	uint32_t depth;
	uint32_t kind; /* what a filter goes by */
	uint64_t begin_ns;
	uint64_t end_ns;
};

struct session {
	bool filters;  /* drops one kind of call, and the thread's own events */
	bool discards; /* in bursts, and says so */
	bool starts_late;
};

struct trial {
	struct consumer consumer;
	struct true_call calls[CALLS + 1];
	struct function function;
	GArray *steps;
	uint32_t entries_sent;

	uint32_t counted;
	uint32_t strangers;   /* calls shown inside one that did not make them */
	uint32_t wrong_times; /* that are not marked */
	uint32_t shallow;     /* calls that lack some caller */
	uint32_t skipped;     /* calls shown directly inside their caller's caller */
	uint32_t marked;
};

static void add_step(struct trial *trial, enum named_kind kind, uint32_t serial)
{
	struct true_call *call = &trial->calls[serial];
	uint64_t now_ns = 10 * (trial->steps->len + 1);
	struct named_event step = { .kind = kind,
				    .depth = call->depth,
				    .serial = serial,
				    .caller = kind == NAMED_EXIT ? 0 : call->caller,
				    .time_ns = now_ns,
				    .program_ns = now_ns,
				    .site = &call->site };

	if (kind != NAMED_OPEN)
		*(kind == NAMED_ENTRY ? &call->begin_ns : &call->end_ns) = now_ns;
	g_array_append_val(trial->steps, step);
}

static void grow_tree(struct trial *trial, GRand *random)
{
	uint32_t stack[MAX_DEPTH], depth = 0;

	for (uint32_t serial = 1; serial <= CALLS; serial++) {
		while (depth == MAX_DEPTH || (depth > 1 && g_rand_boolean(random)))
			add_step(trial, NAMED_EXIT, stack[--depth]);
		for (uint32_t i = 0; serial % RESTATE_EVERY == 0 && i < depth; i++)
			add_step(trial, NAMED_OPEN, stack[i]);
		trial->calls[serial] = (struct true_call){
			.site = { .line = serial, .file = "", .function = &trial->function },
			.caller = depth ? stack[depth - 1] : 0,
			.depth = depth,
			.kind = g_rand_int_range(random, 0, KINDS),
		};
		add_step(trial, NAMED_ENTRY, stack[depth++] = serial);
	}
	while (depth)
		add_step(trial, NAMED_EXIT, stack[--depth]);
}

static void enter(struct consumer *self, struct thread *thread, struct call *call)
{
	struct trial *trial = (struct trial *)self;
	const struct true_call *truth = &trial->calls[call->site->line];
	uint32_t shown_caller = call->depth ? call_parent(call)->site->line : 0;
	uint32_t caller = truth->caller;

	(void)thread;
	if (!call->site->line)
		return; /* it stands in for lost calls */
	if (call->depth && !shown_caller)
		shown_caller = call[-2].site->line;
	else
		trial->skipped += call->depth && shown_caller != caller;
	while (caller && caller != shown_caller)
		caller = trial->calls[caller].caller;
	trial->strangers += caller != shown_caller;
	trial->shallow += call->depth != truth->depth;
	trial->counted += !(call->flags & CALL_RESUMED);
	trial->wrong_times += !(call->flags & CALL_RESUMED) && call->begin_ns != truth->begin_ns;
}

static void leave(struct consumer *self, struct thread *thread, struct call *call)
{
	struct trial *trial = (struct trial *)self;
	const struct true_call *truth = &trial->calls[call->site->line];

	(void)thread;
	trial->marked += call->flags != 0;
	if (!call->site->line)
		return;
	trial->wrong_times += !(call->flags & CALL_UNFINISHED) && call->end_ns != truth->end_ns;
	trial->wrong_times += call->begin_ns < truth->begin_ns || call->end_ns > truth->end_ns;
}

static void send_steps(struct trial *trial, struct lttng_thread *thread, struct session session,
		       GRand *random)
{
	uint64_t lossy_until_ns = 0;

	if (!session.filters)
		lttng_thread_unfiltered(thread);
	for (guint i = session.starts_late ? g_rand_int_range(random, 1, CALLS) : 0;
	     i < trial->steps->len; i++) {
		if (session.discards && g_rand_int_range(random, 0, 300) == 0) {
			i += g_rand_int_range(random, 1, 60);
			i = MIN(i, trial->steps->len - 1);
			lossy_until_ns = g_array_index(trial->steps, struct named_event, i).time_ns;
		}
		struct named_event step = g_array_index(trial->steps, struct named_event, i);

		if (session.filters && trial->calls[step.serial].kind == 0)
			continue;
		trial->entries_sent += step.kind == NAMED_ENTRY;
		lttng_thread_take(thread, step, lossy_until_ns);
	}
}

static struct trial *run_trial(struct session session, guint32 seed, struct event_faults *faults)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct named_event));
	struct trial *trial = g_new0(struct trial, 1);
	struct run *run = run_new();
	struct process *process =
		run_process(run, &(struct process){ .trace = run_add_trace(run, "trace") });
	struct lttng_thread *thread =
		lttng_thread_new(run, run_thread(run, &(struct thread){ .process = process }),
				 &trial->consumer, faults);

	trial->consumer = (struct consumer){ .enter = enter, .leave = leave };
	trial->steps = steps;
	grow_tree(trial, random);
	send_steps(trial, thread, session, random);
	lttng_thread_finish(thread, 0);
	run_free(run);
	return trial;
}

static void check(struct session session)
{
	for (guint32 seed = 0; seed < SEEDS; seed++) {
		struct event_faults faults = { 0 };
		g_autofree struct trial *trial = run_trial(session, seed, &faults);
		bool is_whole = !session.discards && !session.starts_late;

		CU_ASSERT_EQUAL(trial->counted, trial->entries_sent);
		CU_ASSERT_EQUAL(trial->strangers, 0);
		CU_ASSERT_EQUAL(trial->wrong_times, 0);
		CU_ASSERT_EQUAL(faults.has_gaps, session.discards && !session.filters);
		if (!session.filters)
			CU_ASSERT_EQUAL(trial->skipped, 0);
		if (is_whole)
			CU_ASSERT_EQUAL(trial->marked, 0);
		if (!session.filters && !session.discards)
			CU_ASSERT_EQUAL(trial->shallow, 0);
	}
}

static void a_whole_trace_gives_the_tree(void)
{
	check((struct session){ 0 });
}

static void a_late_start_recovers_every_caller(void)
{
	check((struct session){ .starts_late = true });
}

static void a_filter_leaves_the_nearest_callers(void)
{
	check((struct session){ .filters = true });
	check((struct session){ .filters = true, .starts_late = true });
}

static void losses_join_no_unrelated_calls(void)
{
	check((struct session){ .discards = true });
	check((struct session){ .discards = true, .filters = true, .starts_late = true });
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(a_whole_trace_gives_the_tree),
	UNIT_TEST(a_late_start_recovers_every_caller),
	UNIT_TEST(a_filter_leaves_the_nearest_callers),
	UNIT_TEST(losses_join_no_unrelated_calls),
	CU_TEST_INFO_NULL,
};
