#include "converters/streams/decoder.h"

#include <errno.h>

#include "common/base/array.h"
#include "common/format/clock.h"
#include "converters/model/plain_records.h"
#include "converters/streams/counters.h"

#define MAX_BLOCK_BYTES (1ULL << 47)

struct decoder {
	struct run *run;
	struct trace *trace;
	struct consumer *consumer;
	struct decoder_options options;

	struct process *process;
	struct trace_clock clock;
	uint64_t last_valid_ticks;
	struct time_scale scale;
	bool has_given_times; /* so the scale is not the clock's */
	uint64_t ticks;       /* of the last valid record */
	struct thread *thread;
	struct tracker *tracker;

	/* By their numbers in the stream. The element for a skipped number is NULL. */
	struct function **functions;
	const struct site **sites;
	const struct site **plain_sites;
	uint32_t function_count;
	uint32_t site_count;

	bool is_mixed; /* it has met a record about counted calls or instructions */
	struct counters counters;

	bool joins_chain; /* the next mode record says how many resumed calls are open already */
	uint32_t resumes_to_skip;

	/* An entry that waits for the next record, which may be its caption. */
	struct tracker_entry waiting;
	uint64_t waiting_ns;
};

static const char out_of_memory[] = "out of memory";

static uint64_t current_ns(const struct decoder *decoder)
{
	int64_t now_ns = scaled_ns(&decoder->scale, decoder->ticks);

	return MAX(now_ns, 0);
}

struct decoder *decoder_new(struct run *run, struct trace *trace, struct consumer *consumer,
			    struct decoder_options options)
{
	struct decoder *decoder = malloc(sizeof *decoder);

	if (decoder)
		*decoder = (struct decoder){ run, trace, consumer, .options = options };
	return decoder;
}

void decoder_set_times(struct decoder *decoder, uint64_t begin_ticks, int64_t begin_ns,
		       uint64_t end_ticks, int64_t end_ns)
{
	unsigned __int128 rate = ((unsigned __int128)(end_ns - begin_ns) << SCALE_PLACES) /
				 MAX(end_ticks - begin_ticks, 1);

	decoder->scale = (struct time_scale){
		.base_ticks = begin_ticks,
		.base_ns = (uint64_t)begin_ns - decoder->trace->origin_unix_ns,
		.ns_per_tick = MIN(rate, UINT64_MAX),
	};
	decoder->ticks = MAX(decoder->ticks, begin_ticks);
	decoder->has_given_times = true;
}

void decoder_continue(struct decoder *decoder)
{
	decoder->process = NULL;
	decoder->function_count = 0;
	decoder->site_count = 0;
	counters_switch(&decoder->counters, false);
	decoder->joins_chain = true;
}

struct function *decoder_function(const struct decoder *decoder, uint32_t number)
{
	return number < decoder->function_count ? decoder->functions[number] : NULL;
}

const struct site *decoder_site(const struct decoder *decoder, uint32_t number)
{
	return number < decoder->site_count ? decoder->sites[number] : NULL;
}

uint64_t decoder_ticks(const struct decoder *decoder)
{
	return decoder->ticks;
}

struct thread *decoder_thread(const struct decoder *decoder)
{
	return decoder->thread;
}

static const char *define_process(struct decoder *decoder, const struct record *record)
{
	const struct trace_process *defined = &record->process;
	const struct trace_clock *clock = &defined->clock;
	struct trace *trace = decoder->trace;

	if (!record_is_valid_process(record))
		return "the stream does not begin with its process";

	int64_t record_ns = clock_unix_ns(clock, record->ticks);
	uint64_t correction_ns = decoder->has_given_times
					 ? (uint64_t)scaled_ns(&decoder->scale, record->ticks) +
						   trace->origin_unix_ns - record_ns
					 : 0;
	struct process like = {
		.pid = defined->pid,
		.parent_pid = defined->parent_pid,
		.image = defined->begin_ticks,
		.trace = trace,
		.host = record->strings[STRING_HOST],
		.program = record->strings[STRING_PROGRAM],
		.command_line = record->strings[STRING_COMMAND_LINE],
		.begin_ns = trace_time(trace, (int64_t)(clock_unix_ns(clock, defined->begin_ticks) +
							correction_ns)),
		.cost_inside_ps = clock_duration_ns(clock, defined->cost.inside),
		.cost_total_ps = clock_duration_ns(clock, defined->cost.total),
	};
	unsigned __int128 second = (unsigned __int128)NS_PER_SECOND << SCALE_PLACES;

	decoder->clock = *clock;
	decoder->last_valid_ticks = clock_last_ticks(clock);
	if (!decoder->has_given_times)
		decoder->scale = (struct time_scale){
			.base_ticks = record->ticks,
			.base_ns = (uint64_t)record_ns - trace->origin_unix_ns,
			.ns_per_tick =
				(second + clock->ticks_per_second - 1) / clock->ticks_per_second,
		};
	decoder->ticks = record->ticks;
	decoder->process = run_process(decoder->run, &like);
	return decoder->process ? NULL : out_of_memory;
}

static const char *define_function(struct decoder *decoder, const struct record *record)
{
	struct function like = {
		.flags = record->function.flags,
		.line = record->function.line,
		.source_hash = record->function.source_hash,
		.source_name = record->strings[STRING_NAME],
		.bare_name = record->strings[STRING_BARE_NAME],
		.symbol = record->strings[STRING_SYMBOL],
		.alias = record->strings[STRING_ALIAS],
		.file = record->strings[STRING_FILE],
		.groups = record->strings[STRING_GROUPS],
		.caption_template = record->strings[STRING_CAPTION],
	};
	uint32_t id = record->function.id;

	if (id >= TRACE_MAX_SITES)
		return "there are too many functions";
	if (id != decoder->function_count && !decoder->options.allows_gaps)
		return "a function is defined out of order";
	for (; decoder->function_count <= id; decoder->function_count++) {
		if (!array_make_room(&decoder->functions, decoder->function_count, sizeof(void *)))
			return out_of_memory;
		decoder->functions[decoder->function_count] = NULL;
	}
	decoder->functions[id] = run_function(decoder->run, &like);
	return decoder->functions[id] ? NULL : out_of_memory;
}

static bool add_empty_site(struct decoder *decoder)
{
	if (!array_make_room(&decoder->sites, decoder->site_count, sizeof(void *)) ||
	    !array_make_room(&decoder->plain_sites, decoder->site_count, sizeof(void *)))
		return false;
	decoder->sites[decoder->site_count] = NULL;
	decoder->plain_sites[decoder->site_count++] = NULL;
	return true;
}

static const char *define_site(struct decoder *decoder, const struct record *record)
{
	uint32_t id = record->site.id;

	if (id >= TRACE_MAX_SITES)
		return "there are too many call sites";
	if (id != decoder->site_count && !decoder->options.allows_gaps)
		return "a call site is defined out of order";
	if (!decoder_function(decoder, record->site.function))
		return "a call site names an unknown function";
	while (decoder->site_count <= id)
		if (!add_empty_site(decoder))
			return out_of_memory;

	struct site like = { .flags = record->site.flags,
			     .line = record->site.line,
			     .file = record->strings[0],
			     .function = decoder->functions[record->site.function] };
	bool plain = !(like.flags & SITE_CONTINUES_CALLER) && !*like.function->caption_template;

	decoder->sites[id] = run_site(decoder->run, &like);
	decoder->plain_sites[id] = plain ? decoder->sites[id] : NULL;
	return decoder->sites[id] ? NULL : out_of_memory;
}

static void set_counting(struct decoder *decoder, const struct trace_counting *counting)
{
	counters_switch(&decoder->counters, !counting->has_ended);
	if (!counting->has_ended)
		decoder->counters.unit_ps = clock_duration_ns(&decoder->clock, counting->unit_cost);
}

static const char *define_counter(struct decoder *decoder, const struct trace_counter *defined)
{
	struct arc_counter counter = { decoder_site(decoder, defined->site),
				       decoder_function(decoder, defined->caller), defined->work,
				       defined->value };

	if (!counter.site || (!counter.caller && defined->caller != TRACE_NO_CALLER))
		return "a counter has an unknown arc";
	return counters_define(&decoder->counters, defined->counter, &counter);
}

static const char *take_sample(struct decoder *decoder, const struct trace_sample *sample)
{
	struct thread_sample taken = { current_ns(decoder), sample->interval_ns,
				       .opened = sample->opened, .has_timer = sample->has_timer };

	return tracker_sample(decoder->tracker, taken) ? NULL : "a sample is damaged";
}

static const char *take_timer_sample(struct decoder *decoder,
				     const struct trace_timer_sample *sample)
{
	struct function *function = decoder_function(decoder, sample->function);

	if (!function)
		return "a timer sample names an unknown function";
	tracker_timer_sample(decoder->tracker, function, sample->time_ns);
	return NULL;
}

static const char *begin_thread(struct decoder *decoder, const struct record *record)
{
	struct thread like = { .tid = record->number,
			       .process = decoder->process,
			       .name = record->strings[0] };
	struct thread *thread = run_thread(decoder->run, &like);

	if (!thread)
		return out_of_memory;
	if (decoder->tracker && thread == decoder->thread)
		return NULL;
	if (decoder->tracker)
		tracker_finish(decoder->tracker, 0);
	decoder->resumes_to_skip = 0;
	if (decoder->options.describe)
		decoder->options.describe(decoder->options.context, thread);
	decoder->thread = thread;
	decoder->tracker = tracker_new(decoder->run, thread, decoder->consumer,
				       MAX(current_ns(decoder), decoder->options.not_before_ns));
	return decoder->tracker ? NULL : out_of_memory;
}

static const char *enter_waiting(struct decoder *decoder)
{
	if (!decoder->waiting.site)
		return NULL;

	int failure = tracker_enter(decoder->tracker, &decoder->waiting, decoder->waiting_ns);

	decoder->waiting = (struct tracker_entry){ 0 };
	if (failure == -E2BIG)
		return "calls nest too deeply";
	return failure ? out_of_memory : NULL;
}

static const char *enter(struct decoder *decoder, const struct record *record, uint32_t flags)
{
	if (record->number >= decoder->site_count || !decoder->sites[record->number])
		return "a call comes from an unknown site";
	decoder->waiting.site = decoder->sites[record->number];
	decoder->waiting.flags = flags;
	decoder->waiting_ns = current_ns(decoder);
	return NULL;
}

static const char *leave(struct decoder *decoder, uint32_t flags)
{
	return tracker_leave(decoder->tracker, flags, current_ns(decoder))
		       ? NULL
		       : "a call ends that did not begin";
}

static const char *change_heap(struct decoder *decoder, const struct record *record)
{
	if (record->block.bytes >= MAX_BLOCK_BYTES)
		return "a block is larger than any memory";
	if (record->type == RECORD_ALLOCATE)
		tracker_allocate(decoder->tracker, &record->block, current_ns(decoder));
	else
		tracker_release(decoder->tracker, &record->block, current_ns(decoder));
	return NULL;
}

/* A forked child resumes its parent's calls at the very moment at which it begins. */
static uint32_t resumed_flags(const struct decoder *decoder)
{
	return CALL_RESUMED | (decoder->ticks == decoder->process->image ? CALL_INHERITED : 0);
}

static const char *apply_to_thread(struct decoder *decoder, const struct record *record)
{
	switch (record->type) {
	case RECORD_ENTRY:
	case RECORD_WIDE_ENTRY:
		return enter(decoder, record, 0);
	case RECORD_REENTRY:
		return enter(decoder, record, CALL_REENTRY);
	case RECORD_RESUME:
		if (record->number == TRACE_OMITTED_SITE) {
			tracker_enter_omitted(decoder->tracker);
			return NULL;
		}
		if (!decoder->resumes_to_skip)
			return enter(decoder, record, resumed_flags(decoder));
		decoder->resumes_to_skip--;
		return NULL;
	case RECORD_COUNTED_CALL:
		if (!decoder->resumes_to_skip)
			return enter(decoder, record, CALL_RESUMED | CALL_COUNTED);
		decoder->resumes_to_skip--;
		return NULL;
	case RECORD_WORK:
	case RECORD_WIDE_WORK:
		tracker_work(decoder->tracker, record->number, decoder->counters.unit_ps,
			     current_ns(decoder));
		return NULL;
	case RECORD_COUNT:
		return counters_update(&decoder->counters, decoder->tracker, record->count.counter,
				       record->count.value);
	case RECORD_SAMPLE:
		return take_sample(decoder, &record->sample);
	case RECORD_TIMER_SAMPLE:
		return take_timer_sample(decoder, &record->timer_sample);
	case RECORD_EXIT:
		return leave(decoder, 0);
	case RECORD_INFERRED_EXIT:
		return leave(decoder, CALL_INFERRED);
	case RECORD_SUSPEND:
		return leave(decoder, CALL_SUSPENDED);
	case RECORD_ALLOCATE:
	case RECORD_FREE:
		return change_heap(decoder, record);
	case RECORD_INSTRUCTIONS:
		tracker_charge(decoder->tracker, MEASURE_INSTRUCTIONS, record->number,
			       current_ns(decoder));
		return NULL;
	case RECORD_COST:
		tracker_set_cost(decoder->tracker,
				 clock_duration_ns(&decoder->clock, record->cost.inside),
				 clock_duration_ns(&decoder->clock, record->cost.total));
		return NULL;
	case RECORD_THREAD_END:
	case RECORD_STRETCH_END:
		tracker_leave_all(decoder->tracker,
				  record->type == RECORD_THREAD_END ? CALL_INFERRED
								    : CALL_SUSPENDED,
				  current_ns(decoder));
		decoder->thread->end_ns = MAX(decoder->thread->end_ns, current_ns(decoder));
		return NULL;
	default:
		return NULL;
	}
}

static const char *apply(struct decoder *decoder, const struct record *record)
{
	if (record->layout->first_version > decoder->options.version)
		return "a record is of no known type";
	if (decoder->process && record->ticks > decoder->last_valid_ticks)
		return "a time is out of range";
	if (record->type == RECORD_CAPTION && decoder->waiting.site) {
		decoder->waiting.caption = record->bytes;
		decoder->waiting.caption_size = record->size;
	}

	const char *fault = enter_waiting(decoder);

	if (fault)
		return fault;
	if (!decoder->process)
		return define_process(decoder, record);
	decoder->ticks = record->ticks;
	decoder->is_mixed |= record->type == RECORD_INSTRUCTIONS ||
			     (record->type >= RECORD_COUNTING && record->type <= RECORD_WIDE_WORK);
	switch (record->type) {
	case RECORD_COUNTING:
		set_counting(decoder, &record->counting);
		return NULL;
	case RECORD_COUNTER:
		return define_counter(decoder, &record->counter);
	case RECORD_PROCESS:
		return "the stream has a second process";
	case RECORD_MODE:
		if (decoder->joins_chain)
			decoder->resumes_to_skip = record->mode.open_calls;
		decoder->joins_chain = false;
		run_set_mode(decoder->run, decoder->process, record->mode.flags,
			     record->strings[0]);
		return NULL;
	case RECORD_FUNCTION:
		return define_function(decoder, record);
	case RECORD_SITE:
		return define_site(decoder, record);
	case RECORD_THREAD:
		return begin_thread(decoder, record);
	case RECORD_PAUSE:
	case RECORD_SHORT_PAUSE:
		if (decoder->tracker)
			tracker_pause(decoder->tracker,
				      clock_duration_ns(&decoder->clock, record->number),
				      current_ns(decoder));
		return NULL;
	case RECORD_STRETCH_END:
		return decoder->tracker ? apply_to_thread(decoder, record) : NULL;
	case RECORD_EXTENSION:
		/* Before the first thread there is nobody to hand it to, so it is skipped. */
		if (decoder->tracker)
			tracker_extension(decoder->tracker,
					  (struct extension){ .kind = record->extension.kind,
							      .size = record->size,
							      .bytes = record->bytes,
							      .time_ns = current_ns(decoder) });
		return NULL;
	default:
		return decoder->tracker ? apply_to_thread(decoder, record)
					: "a call belongs to no thread";
	}
}

static void take_plain_records(struct decoder *decoder, struct record_cursor *cursor)
{
	struct consumer *consumer = decoder->consumer;
	struct plain_records records = { *cursor, decoder->scale, decoder->tracker,
					 decoder->plain_sites, decoder->site_count };

	if (consumer->take_plain)
		consumer->take_plain(consumer, &records);
	else
		plain_records_take(&records, consumer, consumer->enter, consumer->leave);
	*cursor = records.cursor;
	decoder->ticks = cursor->ticks;
}

static bool take_entry_or_exit(struct decoder *decoder, struct short_record record, uint64_t now_ns)
{
	uint32_t number = short_entry_site(record);

	if (record.form == FORM_EXIT)
		return tracker_leave(decoder->tracker, 0, now_ns);
	if (record.form != FORM_ENTRY || number >= decoder->site_count)
		return false;

	struct tracker_entry entry = { .site = decoder->plain_sites[number] };

	return entry.site && tracker_enter(decoder->tracker, &entry, now_ns) == 0;
}

static bool take_piece(struct decoder *decoder, struct record_cursor *cursor,
		       struct short_record record, uint64_t now_ns)
{
	struct record_cursor after = *cursor;
	uint32_t number;

	if (!short_record_take(&after, record, RECORD_COUNTED_CALL, &number, sizeof number) ||
	    number >= decoder->site_count || decoder->resumes_to_skip)
		return false;

	struct tracker_entry entry = { decoder->plain_sites[number],
				       .flags = CALL_RESUMED | CALL_COUNTED };

	if (!entry.site || tracker_enter(decoder->tracker, &entry, now_ns) < 0)
		return false;
	*cursor = after;
	return true;
}

/*
 * The fast path of a thread with counted calls or instructions, where an entry or exit takes more
 * than a push or a pop. It leaves the first record that is unusual, or that fails, to apply().
 */
static void take_mixed_records(struct decoder *decoder, struct record_cursor *cursor)
{
	for (struct short_record record; short_record_peek(cursor, &record);) {
		uint64_t ticks = record_short_time(cursor->ticks, record.word);
		uint64_t now_ns = MAX(scaled_ns(&decoder->scale, ticks), 0);
		uint16_t amount;
		uint32_t instructions;

		if (short_record_take(cursor, record, RECORD_WORK, &amount, sizeof amount))
			tracker_work(decoder->tracker, amount, decoder->counters.unit_ps, now_ns);
		else if (take_entry_or_exit(decoder, record, now_ns))
			short_record_skip(cursor, record);
		else if (short_record_take(cursor, record, RECORD_INSTRUCTIONS, &instructions,
					   sizeof instructions))
			tracker_charge(decoder->tracker, MEASURE_INSTRUCTIONS, instructions,
				       now_ns);
		else if (short_record_take(cursor, record, RECORD_SHORT_PAUSE, &amount,
					   sizeof amount))
			tracker_pause(decoder->tracker, clock_duration_ns(&decoder->clock, amount),
				      now_ns);
		else if (!take_piece(decoder, cursor, record, now_ns))
			break;
	}
	decoder->ticks = cursor->ticks;
}

static const char *skim(struct decoder *decoder, const struct record *record)
{
	switch (record->type) {
	case RECORD_PROCESS:
	case RECORD_MODE:
	case RECORD_FUNCTION:
	case RECORD_SITE:
	case RECORD_THREAD:
	case RECORD_COUNTING:
	case RECORD_COUNTER:
	case RECORD_COUNT:
		return apply(decoder, record);
	default:
		decoder->run->samples += record->type == RECORD_SAMPLE;
		decoder->run->timer_samples += record->type == RECORD_TIMER_SAMPLE;
		return NULL;
	}
}

int decoder_feed(struct decoder *decoder, const void *records, size_t size, uint64_t begin_ticks,
		 struct error *error)
{
	struct record_cursor cursor = { records, (const uint8_t *)records + size, begin_ticks };

	if (size && begin_ticks < decoder->ticks)
		return error_set(error, 0, "time goes back");
	if (size && decoder->process && begin_ticks > decoder->last_valid_ticks)
		return error_set(error, 0, "a time is out of range");
	while (cursor.at < cursor.end) {
		struct record record;
		const char *fault = record_read(&cursor, &record);

		if (fault || (fault = (decoder->options.skims ? skim : apply)(decoder, &record)))
			return error_set(error, 0, "%s", fault);
		if (decoder->options.observe)
			decoder->options.observe(decoder->options.context, &record);
		if (!decoder->tracker || decoder->waiting.site)
			continue;
		if (decoder->options.skims)
			record_skip_calls(&cursor);
		else if (decoder->is_mixed)
			take_mixed_records(decoder, &cursor);
		else if (!decoder->trace->schedules)
			take_plain_records(decoder, &cursor);
	}
	return 0;
}

struct tracker *decoder_tracker(struct decoder *decoder)
{
	const char *fault = enter_waiting(decoder);

	if (fault)
		run_lose(decoder->run, "%s", fault);
	return decoder->tracker;
}

struct call *decoder_innermost(struct decoder *decoder)
{
	return decoder_tracker(decoder) ? tracker_innermost(decoder->tracker) : NULL;
}

void decoder_take_last_counts(struct decoder *decoder, const char *folder, uint32_t stream)
{
	if (decoder->tracker)
		counters_take_file(&decoder->counters, decoder->tracker, folder, stream,
				   decoder->run);
}

void decoder_end_thread(struct decoder *decoder, uint64_t end_ns)
{
	/* With no call open the thread may have ended long before its process. */
	bool running = decoder_innermost(decoder) != NULL;

	if (decoder->tracker)
		tracker_finish(decoder->tracker, running ? MAX(end_ns, current_ns(decoder)) : 0);
	decoder->tracker = NULL;
}

void decoder_finish(struct decoder *decoder, uint64_t end_ns)
{
	decoder_end_thread(decoder, end_ns);
	free(decoder->functions);
	free(decoder->counters.all);
	free(decoder->sites);
	free(decoder->plain_sites);
	free(decoder);
}
