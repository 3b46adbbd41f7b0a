#include "common/format/record.h"

#include <string.h>
#include <sys/param.h>

#include "common/format/clock.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are read as they lie");

/* One row for each type. metadata.tsdl declares the same layouts to other CTF readers. */
static const struct record_layout layouts[] = {
	[RECORD_ENTRY] = { 1, sizeof(uint16_t), .effect = EFFECT_PUSH },
	[RECORD_EXIT] = { 1, 0, .effect = EFFECT_POP },
	[RECORD_WIDE_ENTRY] = { 1, sizeof(uint32_t), .effect = EFFECT_PUSH },
	[RECORD_REENTRY] = { 1, sizeof(uint32_t), .effect = EFFECT_REENTER },
	[RECORD_RESUME] = { 1, sizeof(uint32_t), .effect = EFFECT_PUSH },
	[RECORD_INFERRED_EXIT] = { 1, 0, .effect = EFFECT_POP },
	[RECORD_SUSPEND] = { 1, 0, .effect = EFFECT_POP },
	[RECORD_CAPTION] = { 1, sizeof(uint16_t), .has_bytes = true },
	[RECORD_FUNCTION] = { 1, sizeof(struct trace_function), .strings = FUNCTION_STRINGS },
	[RECORD_SITE] = { 1, sizeof(struct trace_site), .strings = 1 },
	[RECORD_PROCESS] = { 1, sizeof(struct trace_process), .strings = PROCESS_STRINGS },
	[RECORD_THREAD] = { 1, sizeof(uint32_t), .strings = 1 },
	[RECORD_THREAD_END] = { 1, 0, .effect = EFFECT_POP_ALL },
	[RECORD_PAUSE] = { 1, .fixed_bytes = sizeof(uint64_t) },
	[RECORD_MODE] = { 1, sizeof(struct trace_mode), .strings = 1 },
	[RECORD_ALLOCATE] = { 1, .fixed_bytes = sizeof(struct trace_block) },
	[RECORD_FREE] = { 1, .fixed_bytes = sizeof(struct trace_block) },
	[RECORD_INSTRUCTIONS] = { 1, .fixed_bytes = sizeof(uint32_t) },
	[RECORD_COST] = { 1, .fixed_bytes = sizeof(struct trace_cost) },
	[RECORD_EXTENSION] = { 2, sizeof(struct trace_extension), .has_bytes = true },
	[RECORD_COUNTING] = { 2, .fixed_bytes = sizeof(struct trace_counting) },
	[RECORD_COUNTER] = { 2, .fixed_bytes = sizeof(struct trace_counter) },
	[RECORD_COUNT] = { 2, .fixed_bytes = sizeof(struct trace_count) },
	[RECORD_COUNTED_CALL] = { 2, sizeof(uint32_t), .effect = EFFECT_PUSH },
	[RECORD_SAMPLE] = { 2, .fixed_bytes = sizeof(struct trace_sample) },
	[RECORD_WORK] = { 2, .fixed_bytes = sizeof(uint16_t) },
	[RECORD_WIDE_WORK] = { 2, .fixed_bytes = sizeof(uint64_t) },
	[RECORD_SHORT_PAUSE] = { 2, .fixed_bytes = sizeof(uint16_t) },
	[RECORD_TIMER_SAMPLE] = { 2, .fixed_bytes = sizeof(struct trace_timer_sample) },
	[RECORD_STRETCH_END] = { 2, 0, .effect = EFFECT_POP_ALL },
};

const struct record_layout *record_layout(uint64_t type)
{
	return type < sizeof layouts / sizeof *layouts && layouts[type].first_version
		       ? &layouts[type]
		       : NULL;
}

static const char cut_short[] = "a record is cut short";

static bool take(struct record_cursor *cursor, void *value, size_t size)
{
	if ((size_t)(cursor->end - cursor->at) < size)
		return false;
	memcpy(value, cursor->at, size);
	cursor->at += size;
	return true;
}

static bool read_header(struct record_cursor *cursor, struct record *record)
{
	uint16_t header;
	uint8_t type;

	if (!take(cursor, &header, sizeof header))
		return false;

	enum trace_form form = header & ((1 << TRACE_FORM_BITS) - 1);

	if (form == FORM_LONG) {
		record->type = (uint8_t)header >> TRACE_FORM_BITS;
		cursor->at--;
		return take(cursor, &record->ticks, sizeof record->ticks);
	}
	type = form == FORM_ENTRY ? RECORD_ENTRY : RECORD_EXIT;
	if (form == FORM_SHORT && !take(cursor, &type, sizeof type))
		return false;
	record->type = type;
	record->ticks = record_short_time(cursor->ticks, header);
	return true;
}

const char *record_read(struct record_cursor *cursor, struct record *record)
{
	if (!read_header(cursor, record))
		return cut_short;

	const struct record_layout *layout = record->layout = record_layout(record->type);

	if (!layout)
		return "a record is of no known type";
	if (record->ticks < cursor->ticks)
		return "time goes back";
	cursor->ticks = record->ticks;
	record->number = 0;
	if (!take(cursor, &record->process, layout->fixed_bytes))
		return cut_short;
	if (layout->has_bytes) {
		memcpy(&record->size, cursor->at - sizeof record->size, sizeof record->size);
		if (cursor->end - cursor->at < record->size)
			return cut_short;
		record->bytes = cursor->at;
		cursor->at += record->size;
	}
	for (int i = 0; i < layout->strings; i++) {
		size_t left = cursor->end - cursor->at;
		const uint8_t *zero = memchr(cursor->at, 0, MIN(left, TRACE_MAX_STRING_BYTES));

		if (!zero)
			return left < TRACE_MAX_STRING_BYTES ? cut_short : "a name is too long";
		record->strings[i] = (const char *)cursor->at;
		cursor->at = zero + 1;
	}
	return NULL;
}

void record_skip_calls(struct record_cursor *cursor)
{
	enum {
		SHORT_HEADER_BYTES = 3,
		MOST_BYTES = SHORT_HEADER_BYTES + sizeof(uint32_t)
	};
	static const uint8_t by_form[1 << TRACE_FORM_BITS] = { [FORM_ENTRY] = 4, [FORM_EXIT] = 2 };
	static const uint8_t by_type[UINT8_MAX + 1] = {
		[RECORD_COUNTED_CALL] = SHORT_HEADER_BYTES + sizeof(uint32_t),
		[RECORD_WORK] = SHORT_HEADER_BYTES + sizeof(uint16_t),
		[RECORD_SHORT_PAUSE] = SHORT_HEADER_BYTES + sizeof(uint16_t),
	};
	const uint8_t *at = cursor->at;

	/* No branch depends on the form, which is hard to predict. */
	for (unsigned size = 1; size && cursor->end - at >= MOST_BYTES; at += size) {
		unsigned form = at[0] & ((1 << TRACE_FORM_BITS) - 1);

		size = by_form[form] | (by_type[at[2]] & -(form == FORM_SHORT));
	}
	cursor->at = at;
}

bool record_is_valid_process(const struct record *record)
{
	return record->type == RECORD_PROCESS &&
	       clock_is_valid(&record->process.clock, record->ticks) &&
	       clock_is_valid(&record->process.clock, record->process.begin_ticks);
}

bool record_read_start(const void *records, size_t size, struct stream_start *start)
{
	struct record_cursor cursor = { records, (const uint8_t *)records + size, 0 };
	struct record record;

	if (record_read(&cursor, &record) || !record_is_valid_process(&record))
		return false;
	*start = (struct stream_start){ record.process, { .previous_stream = TRACE_NO_STREAM } };
	if (!record_read(&cursor, &record) && record.type == RECORD_MODE)
		start->mode = record.mode;
	return true;
}
