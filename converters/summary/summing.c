#include "converters/summary/summing.h"

#include "converters/model/plain_records.h"
#include "converters/summary/allocate.h"

const enum measure summed_measures[SUM_COUNT] = {
	[SUM_ALLOCATED] = MEASURE_ALLOCATED,       [SUM_FREED] = MEASURE_FREED,
	[SUM_INSTRUCTIONS] = MEASURE_INSTRUCTIONS, [SUM_RUNNING_NS] = MEASURE_RUNNING,
	[SUM_BLOCKED_NS] = MEASURE_BLOCKED,        [SUM_PREEMPTED_NS] = MEASURE_PREEMPTED,
	[SUM_SWITCHES] = AMOUNT_SWITCHES,          [SUM_ALLOCATIONS] = MEASURE_ALLOCATIONS,
};

/* A damaged stream's sums may overflow. summary_valid_paths() refuses those that come near. */
static inline void add(struct path *path, enum summary_sum sum, uint64_t amount)
{
	path->sums[sum] = (int64_t)((uint64_t)path->sums[sum] + amount);
}

/* The path that gets the call's time and its callees. */
static inline uint32_t path_of(const struct call *call)
{
	return call ? call->data.number : 0;
}

/* A path that has been a root stays one. Otherwise the one with the most self time wins. */
static int64_t weight_of(const struct path *path)
{
	const int64_t *sums = path->sums;

	if (path->parent || path->flags & PATH_DETACHED)
		return MAX(sums[SUM_SELF_NS], 0);
	return sums[SUM_TIMED_CALLS] || sums[SUM_COUNTED_CALLS] || sums[SUM_SELF_NS] ? INT64_MAX
										     : -1;
}

/*
 * Counts are written some time after their calls, so a batch may have them but lack their caller.
 * The play then makes that caller a root. Returns the path that earlier batches gave it, or 0.
 */
static uint32_t known_path_of(struct summing *summing, uint32_t function)
{
	const struct summary *summary = summing->summary;
	const struct path *all = summary->paths.all;

	if (!summing->busiest) {
		summing->busiest =
			must_have(calloc(summary->function_count, sizeof *summing->busiest));
		for (uint32_t i = 1; i < summary->paths.count; i++) {
			uint32_t *best = &summing->busiest[all[i].function];

			if (!all[i].folds_to &&
			    (!*best || weight_of(&all[i]) > weight_of(&all[*best])))
				*best = i;
		}
	}
	return summing->busiest[function];
}

static void end_thread(struct consumer *self, struct thread *thread)
{
	struct summing *summing = (struct summing *)self;

	(void)thread;
	free(summing->busiest);
	summing->busiest = NULL;
}

static inline void enter(struct consumer *self, struct thread *thread, struct call *call)
{
	struct summing *summing = (struct summing *)self;
	struct paths *paths = &summing->summary->paths;
	bool may_be_false_root = call->flags & CALL_ESTIMATED && !call->depth && !call->count;
	uint32_t index = may_be_false_root ? known_path_of(summing, call->function->index) : 0;

	if (!index)
		index = paths_find(paths, path_of(call_parent(call)), call->function);

	struct path *path = &paths->all[index];

	(void)thread;
	add(path, call->flags & CALL_ESTIMATED ? SUM_COUNTED_CALLS : SUM_TIMED_CALLS,
	    call_self(call, MEASURE_CALLS));
	call->data.number = path->folds_to ? path->folds_to : index;
	summing->counting_path = index;
	summing->open_calls++;
}

static void add_amounts(struct path *path, const struct call *call)
{
	for (int sum = 0; sum < SUM_COUNT; sum++)
		if (summed_measures[sum])
			add(path, sum, call->amounts->own[summed_measures[sum]]);
}

/*
 * The cost of counting was taken out of the timed calls above. Moves it to the code that it lies
 * in, so that the raw times and the doubts fall there too.
 */
static void add_share(struct path *all, struct call *share)
{
	struct path *path = &all[path_of(share)];
	uint64_t left_ns = share->cost_ns;

	add(path, SUM_SHARED_NS, share->self_ns);
	add(path, SUM_SAMPLES, share->samples);
	for (struct call *call = share; call && left_ns; call = call_parent(call)) {
		struct path *payer = &all[path_of(call)];
		uint64_t paid_ns = MIN(left_ns, (uint64_t)MAX(payer->sums[SUM_COST_NS], 0));

		add(payer, SUM_COST_NS, -paid_ns);
		left_ns -= paid_ns;
	}
	add(path, SUM_COST_NS, share->cost_ns - left_ns);
}

static inline void leave(struct consumer *self, struct thread *thread, struct call *call)
{
	struct summing *summing = (struct summing *)self;
	struct path *all = summing->summary->paths.all;
	struct path *path = &all[path_of(call)];

	(void)thread;
	summing->open_calls--;
	add(path, SUM_SELF_NS, call->self_ns);
	if (call->flags & CALL_MEASURED)
		add_amounts(path, call);
	if (call->flags & CALL_ESTIMATED) {
		add_share(all, call);
		return;
	}

	/* This includes the callees' cost, which they have taken from this path already. */
	uint64_t cost_ns = call->end_ns - call->begin_ns - call->total_ns;

	add(path, SUM_COST_NS, cost_ns);
	if (call->depth)
		add(&all[path_of(call - 1)], SUM_COST_NS, -cost_ns);
}

static void take_plain(struct consumer *self, struct plain_records *records)
{
	plain_records_take(records, self, enter, leave);
}

static void charge_outside_calls(struct consumer *self, struct thread *thread, enum measure measure,
				 int64_t amount, uint64_t time_ns)
{
	struct summing *summing = (struct summing *)self;

	(void)thread, (void)time_ns;
	for (int sum = 0; !summing->open_calls && sum < SUM_COUNT; sum++)
		if (summed_measures[sum] == measure)
			add(summing->summary->paths.all, sum, amount);
}

struct record_list summing_begin(struct summing *summing, struct summary *summary)
{
	struct record_list definitions = summary->definitions;

	*summing = (struct summing){ { .enter = enter,
				       .leave = leave,
				       .take_plain = take_plain,
				       .charge = charge_outside_calls,
				       .end_thread = end_thread,
				       .takes_sums = true },
				     .summary = summary };
	summary->definitions = (struct record_list){ 0 };
	summary->function_count = 0;
	paths_index(&summary->paths);
	return definitions;
}

static void log_change(struct summing *summing, const struct record *record, uint32_t path)
{
	if (!summing->heap_log)
		summing->heap_log = must_have(heap_log_new());
	heap_log_add(summing->heap_log, &(struct block_change){ record->ticks, record->block.serial,
								record->block.bytes, path,
								record->type == RECORD_FREE });
}

static void define(struct summing *summing, const struct record *record)
{
	record_list_add(&summing->summary->definitions, record, summing->process_ticks);
}

static void define_function(struct summing *summing, struct record record)
{
	record.function.id = summing->summary->function_count++;
	define(summing, &record);
}

static void define_site(struct summing *summing, const struct site *site, struct record record)
{
	record.site.id = summing->site_count++;
	record.site.function = site->function->index;
	define(summing, &record);
}

void summing_observe(struct summing *summing, struct decoder *decoder, const struct record *record)
{
	struct summary *summary = summing->summary;

	if (record->type == RECORD_ALLOCATE || record->type == RECORD_FREE) {
		log_change(summing, record, path_of(decoder_innermost(decoder)));
	} else if (record->type == RECORD_PROCESS && !summing->has_process) {
		summing->has_process = true;
		summing->process_ticks = record->process.begin_ticks;
		define(summing, record);
	} else if (record->type == RECORD_MODE && record->mode.flags & ~summing->modes) {
		summing->modes |= record->mode.flags;
		define(summing, record);
	} else if (record->type == RECORD_THREAD &&
		   decoder_thread(decoder)->index == summing->thread_count) {
		summing->thread_count++;
		define(summing, record);
	} else if (record->type == RECORD_FUNCTION &&
		   decoder_function(decoder, record->function.id)->index ==
			   summary->function_count) {
		define_function(summing, *record);
	} else if (record->type == RECORD_SITE && summing->modes & MODE_KEEPS &&
		   decoder_site(decoder, record->site.id)->index == summing->site_count) {
		define_site(summing, decoder_site(decoder, record->site.id), *record);
	}
}
