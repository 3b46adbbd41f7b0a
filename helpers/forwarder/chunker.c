#include "helpers/forwarder/chunker.h"

#include "common/format/clock.h"
#include "common/format/counter_format.h"
#include "common/format/counter_values.h"

enum {
	USUAL_CHUNK_BYTES = 128 << 10,
	RESUME_BYTES = 7,
	/* A chunk has one rate for its ticks, so it covers no more than this part of a second. */
	CHUNKS_PER_SECOND = 25,
};

/* Where a record, without its header, lies in chunker.kept. */
struct kept_record {
	uint32_t offset;
	uint32_t size;
};

struct kept_definition {
	struct kept_record record;
	uint32_t function;   /* of a site */
	uint32_t last_chunk; /* the last chunk that includes this definition */
	bool is_call;
};

struct kept_counter {
	struct trace_counter definition; /* with its present value */
	uint32_t last_chunk;             /* as above; 0 if it is not defined */
};

struct chunker {
	GByteArray *kept;
	const struct clock_map *map;
	struct trace_clock clock; /* the process's */
	int64_t end_ns;
	struct kept_record process_record;
	struct kept_record mode_record;
	struct kept_record thread_record;
	GArray *functions; /* struct kept_definition */
	GArray *sites;
	GArray *counters; /* struct kept_counter */
	struct trace_counting counting;
	uint32_t *stack; /* sites */
	uint32_t depth;
	uint32_t capacity;

	/* About the chunk that is being built. */
	uint32_t number;
	uint64_t begin_ticks;
	uint64_t calls;
	GByteArray *preface;
};

struct chunker *chunker_new(const struct clock_map *map)
{
	struct chunker *chunker = g_new0(struct chunker, 1);

	chunker->map = map;
	chunker->kept = g_byte_array_new();
	chunker->functions = g_array_new(FALSE, FALSE, sizeof(struct kept_definition));
	chunker->sites = g_array_new(FALSE, FALSE, sizeof(struct kept_definition));
	chunker->counters = g_array_new(FALSE, TRUE, sizeof(struct kept_counter));
	chunker->counting.has_ended = true;
	return chunker;
}

void chunker_free(struct chunker *chunker)
{
	g_byte_array_unref(chunker->kept);
	g_array_unref(chunker->functions);
	g_array_unref(chunker->sites);
	g_array_unref(chunker->counters);
	g_free(chunker->stack);
	g_free(chunker);
}

size_t chunker_preferred_bytes(const struct chunker *chunker)
{
	return MAX(USUAL_CHUNK_BYTES, 4UL * RESUME_BYTES * chunker->depth);
}

int64_t chunker_end_ns(const struct chunker *chunker)
{
	return chunker->end_ns;
}

/* Time never goes back, although a new reading may correct the map's end. */
static int64_t advance_to(struct chunker *chunker, uint64_t ticks)
{
	int64_t ns = chunker->map->count            ? clock_map_ns(chunker->map, ticks)
		     : chunker->process_record.size ? clock_unix_ns(&chunker->clock, ticks)
						    : 0;

	return chunker->end_ns = MAX(chunker->end_ns, ns);
}

static void put_record(GByteArray *to, uint8_t type, uint64_t ticks, const void *bytes, size_t size)
{
	uint16_t time = (uint16_t)(ticks << TRACE_FORM_BITS | FORM_SHORT);
	uint8_t header[] = { time & 0xff, time >> 8, type };

	g_byte_array_append(to, header, sizeof header);
	g_byte_array_append(to, bytes, size);
}

static void repeat(struct chunker *chunker, uint8_t type, struct kept_record record)
{
	if (record.size && chunker->preface)
		put_record(chunker->preface, type, chunker->begin_ticks,
			   chunker->kept->data + record.offset, record.size);
}

static void need_function(struct chunker *chunker, uint32_t number)
{
	struct kept_definition *function =
		&g_array_index(chunker->functions, struct kept_definition, number);

	if (function->last_chunk != chunker->number)
		repeat(chunker, RECORD_FUNCTION, function->record);
	function->last_chunk = chunker->number;
}

static inline const struct kept_definition *need_site(struct chunker *chunker, uint32_t number)
{
	struct kept_definition *site =
		&g_array_index(chunker->sites, struct kept_definition, number);

	if (G_UNLIKELY(site->last_chunk != chunker->number)) {
		need_function(chunker, site->function);
		repeat(chunker, RECORD_SITE, site->record);
		site->last_chunk = chunker->number;
	}
	return site;
}

static inline bool enter(struct chunker *chunker, uint64_t site, enum trace_record_type type)
{
	if (site >= chunker->sites->len)
		return false;
	chunker->calls += need_site(chunker, site)->is_call && type != RECORD_RESUME &&
			  type != RECORD_COUNTED_CALL;
	if (type == RECORD_REENTRY)
		return true;
	if (G_UNLIKELY(chunker->depth == chunker->capacity)) {
		chunker->capacity = 2 * chunker->capacity + 16;
		chunker->stack = g_renew(uint32_t, chunker->stack, chunker->capacity);
	}
	chunker->stack[chunker->depth++] = site;
	return true;
}

static void set_counting(struct chunker *chunker, struct trace_counting counting)
{
	if (counting.has_ended)
		g_array_set_size(chunker->counters, 0);
	chunker->counting = counting;
}

static void need_arc(struct chunker *chunker, const struct trace_counter *counter)
{
	need_site(chunker, counter->site);
	if (counter->caller != TRACE_NO_CALLER)
		need_function(chunker, counter->caller);
}

static bool define_counter(struct chunker *chunker, const struct trace_counter *counter)
{
	if (counter->counter >= MAX_COUNTERS || counter->site >= chunker->sites->len ||
	    (counter->caller >= chunker->functions->len && counter->caller != TRACE_NO_CALLER))
		return false;
	need_arc(chunker, counter);
	g_array_set_size(chunker->counters, MAX(chunker->counters->len, counter->counter + 1));
	g_array_index(chunker->counters, struct kept_counter, counter->counter) =
		(struct kept_counter){ *counter, chunker->number };
	return true;
}

/* Returns NULL if it is not defined. */
static struct kept_counter *counter_at(const struct chunker *chunker, uint32_t number)
{
	if (number >= chunker->counters->len)
		return NULL;

	struct kept_counter *counter =
		&g_array_index(chunker->counters, struct kept_counter, number);

	return counter->last_chunk ? counter : NULL;
}

static bool follow_count(struct chunker *chunker, struct trace_count count)
{
	struct kept_counter *counter = counter_at(chunker, count.counter);

	if (!counter || count.value < counter->definition.value)
		return false;

	struct trace_counter *definition = &counter->definition;
	const struct kept_definition *site = need_site(chunker, definition->site);

	need_arc(chunker, definition);
	if (counter->last_chunk != chunker->number && chunker->preface)
		put_record(chunker->preface, RECORD_COUNTER, chunker->begin_ticks, definition,
			   sizeof *definition);
	counter->last_chunk = chunker->number;
	if (site->is_call || site->function != definition->caller)
		chunker->calls += count.value - definition->value;
	definition->value = count.value;
	return true;
}

static struct kept_record keep(struct chunker *chunker, const uint8_t *start, const uint8_t *end)
{
	bool is_long = (*start & ((1 << TRACE_FORM_BITS) - 1)) == FORM_LONG;
	const uint8_t *bytes = start + 1 + (is_long ? sizeof(uint64_t) : sizeof(uint16_t));
	struct kept_record record = { chunker->kept->len, end - bytes };

	g_byte_array_append(chunker->kept, bytes, record.size);
	return record;
}

/*
 * Keeps the stack and the definitions that later chunks must repeat. Returns false for an invalid
 * record.
 */
static bool follow(struct chunker *chunker, const struct record *record, const uint8_t *start,
		   const uint8_t *end)
{
	struct kept_definition defined = { .last_chunk = chunker->number };
	enum record_effect effect = record->layout->effect;

	if (effect == EFFECT_PUSH || effect == EFFECT_REENTER)
		return enter(chunker, record->number, record->type);
	if (effect == EFFECT_POP)
		chunker->depth -= chunker->depth > 0;
	if (effect == EFFECT_POP_ALL)
		chunker->depth = 0;
	switch (record->type) {
	case RECORD_PROCESS:
		if (!record_is_valid_process(record))
			return false;
		chunker->clock = record->process.clock;
		chunker->process_record = keep(chunker, start, end);
		return true;
	case RECORD_MODE:
		chunker->mode_record = keep(chunker, start, end);
		return true;
	case RECORD_THREAD:
		chunker->thread_record = keep(chunker, start, end);
		return true;
	case RECORD_FUNCTION:
		if (record->function.id != chunker->functions->len)
			return false;
		defined.record = keep(chunker, start, end);
		g_array_append_val(chunker->functions, defined);
		return true;
	case RECORD_SITE:
		if (record->site.id != chunker->sites->len ||
		    record->site.function >= chunker->functions->len)
			return false;
		defined.record = keep(chunker, start, end);
		defined.function = record->site.function;
		defined.is_call = !(record->site.flags & SITE_CONTINUES_CALLER);
		need_function(chunker, defined.function);
		g_array_append_val(chunker->sites, defined);
		return true;
	case RECORD_COUNTING:
		set_counting(chunker, record->counting);
		return true;
	case RECORD_COUNTER:
		return define_counter(chunker, &record->counter);
	case RECORD_COUNT:
		return follow_count(chunker, record->count);
	case RECORD_TIMER_SAMPLE:
		if (record->timer_sample.function >= chunker->functions->len)
			return false;
		need_function(chunker, record->timer_sample.function);
		return true;
	default:
		return true;
	}
}

/* The forwarder must keep up with the probes, and these records are nearly all that they write. */
static struct record_cursor follow_short_records(struct chunker *chunker,
						 struct record_cursor cursor)
{
	for (struct short_record record; short_record_peek(&cursor, &record);) {
		if (record.form == FORM_ENTRY &&
		    enter(chunker, short_entry_site(record), RECORD_ENTRY)) {
			short_record_skip(&cursor, record);
		} else if (record.form == FORM_EXIT && chunker->depth) {
			short_record_skip(&cursor, record);
			chunker->depth--;
		} else if (!short_record_take(&cursor, record, RECORD_WORK, &(uint16_t){ 0 },
					      sizeof(uint16_t))) {
			break;
		}
	}
	return cursor;
}

static bool is_too_late(const struct chunker *chunker, const struct record *record)
{
	return record->ticks - chunker->begin_ticks >
	       chunker->map->ticks_per_second / CHUNKS_PER_SECOND;
}

/* Stops at the first record that is incomplete, invalid or too late. */
static void follow_all(struct chunker *chunker, struct record_cursor *cursor)
{
	for (;;) {
		struct record_cursor next = *cursor = follow_short_records(chunker, *cursor);
		struct record record;

		if (record_read(&next, &record) || is_too_late(chunker, &record) ||
		    !follow(chunker, &record, cursor->at, next.at))
			return;
		*cursor = next;
	}
}

uint64_t chunker_take(struct chunker *chunker, struct record_cursor *cursor, GByteArray *chunk)
{
	g_autoptr(GByteArray) stack = g_byte_array_new();
	struct record_cursor first = *cursor;
	const uint8_t *start = cursor->at;
	struct record record;

	chunker->number++;
	chunker->calls = 0;
	chunker->begin_ticks = record_read(&first, &record) ? cursor->ticks : record.ticks;
	chunker->preface = chunk ? g_byte_array_set_size(chunk, sizeof(struct packed_chunk)) : NULL;
	repeat(chunker, RECORD_PROCESS, chunker->process_record);
	repeat(chunker, RECORD_MODE, chunker->mode_record);
	repeat(chunker, RECORD_THREAD, chunker->thread_record);
	if (chunk && !chunker->counting.has_ended)
		put_record(chunk, RECORD_COUNTING, chunker->begin_ticks, &chunker->counting,
			   sizeof chunker->counting);
	for (uint32_t i = 0; chunk && i < chunker->depth; i++) {
		need_site(chunker, chunker->stack[i]);
		put_record(stack, RECORD_RESUME, chunker->begin_ticks, &chunker->stack[i],
			   sizeof(uint32_t));
	}
	follow_all(chunker, cursor);

	int64_t begin_ns = advance_to(chunker, chunker->begin_ticks);
	uint64_t end_ticks = MAX(cursor->ticks, chunker->begin_ticks);

	advance_to(chunker, end_ticks);
	if (chunk) {
		*(struct packed_chunk *)chunk->data = (struct packed_chunk){
			.version = TRACE_FORMAT_VERSION,
			.preface_bytes = chunk->len - sizeof(struct packed_chunk),
			.stack_bytes = stack->len,
			.begin_ticks = chunker->begin_ticks,
			.begin_ns = begin_ns,
			.end_ticks = chunker->map->count ? end_ticks : 0,
			.end_ns = chunker->end_ns,
		};
		g_byte_array_append(chunk, stack->data, stack->len);
		g_byte_array_append(chunk, start, cursor->at - start);
	}
	return chunker->calls;
}

bool chunker_last_counts(struct chunker *chunker, const char *counter_path, uint64_t ticks,
			 GByteArray *records)
{
	uint32_t count = chunker->counters->len;
	g_autofree uint64_t *values = g_new0(uint64_t, count);
	struct error ignored;
	int result = count ? counter_values_read(counter_path, values, count, &ignored) : 0;

	g_byte_array_set_size(records, 0);
	for (uint32_t i = 0; result == 0 && i < count; i++)
		if (counter_at(chunker, i) && values[i] > counter_at(chunker, i)->definition.value)
			put_record(records, RECORD_COUNT, ticks,
				   &(struct trace_count){ i, values[i] },
				   sizeof(struct trace_count));
	return result >= 0;
}
