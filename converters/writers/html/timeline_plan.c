#include "converters/writers/html/timeline_plan.h"

#include "common/format/source_hash.h"
#include "converters/model/plain_records.h"

enum {
	MOST_WANTED_CALLS = 300000, /* of the short ones, with their callers */
	MOST_IN_DETAIL = 600
};

struct thread_key thread_key_of(const struct thread *thread)
{
	const struct process *process = thread->process;

	return (struct thread_key){ process->trace->index, process->pid, thread->tid,
				    process->image };
}

static int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

int thread_key_compare(const struct thread_key *a, const struct thread_key *b)
{
	int order = compare_numbers((uint64_t)a->trace << 32 | a->pid,
				    (uint64_t)b->trace << 32 | b->pid);

	order = order ?: compare_numbers(a->tid, b->tid);
	return order ?: compare_numbers(a->image, b->image);
}

static struct function_plan *plan_of(struct timeline_plan *plan, const struct function *function)
{
	if (function->index >= plan->function_count) {
		uint32_t count = 2 * function->index + 1;

		plan->functions = g_renew(struct function_plan, plan->functions, count);
		while (plan->function_count < count)
			plan->functions[plan->function_count++] = (struct function_plan){ 0 };
	}

	struct function_plan *of = &plan->functions[function->index];

	if (!of->slowest) {
		of->slowest = g_array_new(FALSE, FALSE, sizeof(struct wanted_call));
		of->examples = g_array_new(FALSE, FALSE, sizeof(struct wanted_call));
	}
	return of;
}

static struct wanted_call *call_at(const GArray *calls, guint index)
{
	return &g_array_index(calls, struct wanted_call, index);
}

static void offer_example(struct function_plan *of, const struct wanted_call *call)
{
	uint32_t bar = bar_of(call->total_ns);
	struct wanted_call example = *call;

	example.in_detail = false;
	if (!(of->seen_bars[bar / 64] >> bar % 64 & 1))
		g_array_append_vals(of->examples, &example, 1);
	of->seen_bars[bar / 64] |= 1ULL << bar % 64;
}

static void offer_slow(struct function_plan *of, const struct wanted_call *call)
{
	guint rank = of->slowest->len;

	while (rank && call_at(of->slowest, rank - 1)->total_ns < call->total_ns)
		rank--;
	g_array_insert_vals(of->slowest, rank, call, 1);
	if (of->slowest->len < SLOWEST_PER_FUNCTION)
		return;
	g_array_set_size(of->slowest, SLOWEST_PER_FUNCTION);
	of->least_ns = call_at(of->slowest, SLOWEST_PER_FUNCTION - 1)->total_ns + 1;
}

void timeline_plan_note_call(struct timeline_plan *plan, const struct thread *thread,
			     const struct call *call)
{
	if (call->flags & (CALL_REENTRY | CALL_INHERITED) || call_is_brief_piece(call))
		return;

	struct function_plan *of = plan_of(plan, call->function);
	struct wanted_call wanted = { thread_key_of(thread), call->begin_ns, call->total_ns,
				      call->depth, .in_detail = call->self_ns < call->total_ns };

	offer_slow(of, &wanted);
	/* A histogram has only whole calls. */
	if (!(call->flags & (CALL_RESUMED | CALL_SUSPENDED | CALL_COUNTED)))
		offer_example(of, &wanted);
}

static inline void leave(struct consumer *self, struct thread *thread, struct call *call)
{
	timeline_plan_leave((struct timeline_plan *)self, thread, call);
}

static void take_plain(struct consumer *self, struct plain_records *records)
{
	plain_records_take(records, self, NULL, leave);
}

uint32_t extension_source(const struct extension *extension)
{
	const struct trace_event *event = (const struct trace_event *)extension->bytes;

	/* The steps of a flow are held or dropped together. */
	if (extension->kind == EXTENSION_FLOW || extension->size < sizeof *event ||
	    event->value_bytes > extension->size - sizeof *event)
		return FLOW_SOURCE;

	/* The statement's name, file and pattern follow the values. */
	uint32_t hash =
		source_hash_add(event->line, (const char *)event->values + event->value_bytes,
				extension->size - sizeof *event - event->value_bytes);

	return 1 + hash % (EVENT_SOURCES - 1);
}

uint32_t instant_source(const struct instant *instant)
{
	return 1 + (instant->pause_ns ? 0 : g_str_hash(instant->name) % (EVENT_SOURCES - 1));
}

static void count_extension(struct consumer *self, struct thread *thread,
			    const struct extension *extension)
{
	(void)thread;
	if (extension->kind >= EXTENSION_MARK && extension->kind <= EXTENSION_FLOW)
		((struct timeline_plan *)self)->events[extension_source(extension)]++;
}

static void count_instant(struct consumer *self, struct thread *thread,
			  const struct instant *instant)
{
	(void)thread;
	((struct timeline_plan *)self)->events[instant_source(instant)]++;
}

static void count_sample(struct consumer *self, struct thread *thread,
			 const struct thread_sample *sample)
{
	(void)thread, (void)sample;
	((struct timeline_plan *)self)->samples++;
}

static struct consumer *clone_consumer(const struct consumer *self)
{
	(void)self;
	return &timeline_plan_new()->consumer;
}

static void merge(struct consumer *self, struct consumer *clone, const struct run *shard)
{
	struct timeline_plan *into = (struct timeline_plan *)self;
	struct timeline_plan *from = (struct timeline_plan *)clone;

	for (uint32_t i = 0; i < from->function_count; i++) {
		const struct function_plan *part = &from->functions[i];

		if (!part->slowest)
			continue;

		struct function_plan *whole = plan_of(into, shard->functions[i]->merged_into);

		for (guint at = 0; at < part->slowest->len; at++)
			offer_slow(whole, call_at(part->slowest, at));
		for (guint at = 0; at < part->examples->len; at++)
			offer_example(whole, call_at(part->examples, at));
	}
	for (int bar = 0; bar < BAR_COUNT; bar++) {
		into->bars[bar].calls += from->bars[bar].calls;
		into->bars[bar].self_ns += from->bars[bar].self_ns;
	}
	for (int source = 0; source < EVENT_SOURCES; source++)
		into->events[source] += from->events[source];
	into->samples += from->samples;
	timeline_plan_free(from);
}

struct timeline_plan *timeline_plan_new(void)
{
	struct timeline_plan *plan = g_new0(struct timeline_plan, 1);

	plan->consumer = (struct consumer){ .leave = leave,
					    .instant = count_instant,
					    .pause = count_instant,
					    .extension = count_extension,
					    .sample = count_sample,
					    .take_plain = take_plain,
					    .clone = clone_consumer,
					    .merge = merge,
					    .ignores_event_depths = true };
	plan->wanted = g_array_new(FALSE, FALSE, sizeof(struct wanted_call));
	return plan;
}

/* A function without calls comes last. */
static uint64_t rank_of(const struct function_plan *of)
{
	return of->slowest ? call_at(of->slowest, 0)->total_ns + 1 : 0;
}

static int compare_functions(const void *a, const void *b)
{
	return compare_numbers(rank_of(b), rank_of(a));
}

static int compare_places(const void *left, const void *right)
{
	const struct wanted_call *a = left, *b = right;
	int order = thread_key_compare(&a->thread, &b->thread);

	order = order ?: compare_numbers(a->begin_ns, b->begin_ns);
	order = order ?: compare_numbers(a->depth, b->depth);
	return order ?: b->in_detail - a->in_detail;
}

static uint64_t find_least_ns(const struct timeline_plan *plan, uint64_t max_calls)
{
	uint64_t calls = 0;

	for (int bar = BAR_COUNT - 1; max_calls && bar >= 0; bar--)
		if ((calls += plan->bars[bar].calls) > max_calls)
			return bar_start_ns(bar + 1);
	return 0;
}

static void choose_detail(struct timeline_plan *plan)
{
	uint32_t left = MOST_IN_DETAIL;

	for (uint32_t i = 0; i < plan->function_count && plan->functions[i].slowest; i++) {
		for (guint at = 0; at < plan->functions[i].slowest->len; at++) {
			struct wanted_call *call = call_at(plan->functions[i].slowest, at);

			call->in_detail &= left && call->total_ns / DETAIL_DIVISOR < plan->least_ns;
			left -= call->in_detail;
		}
	}
}

/* Takes the calls from `first` to before `end`, as far as `room` lasts. A long one needs none. */
static void want(struct timeline_plan *plan, const GArray *calls, guint first, guint end,
		 uint32_t *room)
{
	for (guint i = first; i < MIN(end, calls->len); i++) {
		const struct wanted_call *call = call_at(calls, i);
		uint32_t needed = call->total_ns < plan->least_ns ? call->depth + 1 : 0;

		if (needed > *room)
			continue;
		*room -= needed;
		g_array_append_vals(plan->wanted, call, 1);
	}
}

/* Every function's slowest call comes first. Then functions with slower calls are served first. */
static void choose_wanted(struct timeline_plan *plan)
{
	const struct function_plan *functions = plan->functions;
	uint32_t room = MOST_WANTED_CALLS;

	for (uint32_t i = 0; i < plan->function_count && functions[i].slowest; i++)
		want(plan, functions[i].slowest, 0, 1, &room);
	for (uint32_t i = 0; i < plan->function_count && functions[i].slowest; i++) {
		want(plan, functions[i].slowest, 1, G_MAXUINT, &room);
		want(plan, functions[i].examples, 0, G_MAXUINT, &room);
	}
	g_array_sort(plan->wanted, compare_places);
}

void timeline_plan_finish(struct timeline_plan *plan, const struct run *run, uint64_t max_calls)
{
	plan->least_ns = find_least_ns(plan, max_calls);
	for (uint32_t bar = 0; bar < bar_of(plan->least_ns); bar++)
		plan->short_calls_ns += plan->bars[bar].self_ns;
	for (uint32_t i = 0; i < run->thread_count; i++)
		plan->threads_ns += run->threads[i]->end_ns -
				    MIN(run->threads[i]->begin_ns, run->threads[i]->end_ns);
	if (plan->function_count)
		qsort(plan->functions, plan->function_count, sizeof *plan->functions,
		      compare_functions);
	choose_detail(plan);
	choose_wanted(plan);
}

void timeline_plan_free(struct timeline_plan *plan)
{
	for (uint32_t i = 0; i < plan->function_count; i++) {
		g_clear_pointer(&plan->functions[i].slowest, g_array_unref);
		g_clear_pointer(&plan->functions[i].examples, g_array_unref);
	}
	g_array_unref(plan->wanted);
	g_free(plan->functions);
	g_free(plan);
}
