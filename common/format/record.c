#include "common/format/record.h"

#include <string.h>
#include <sys/param.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are read as they lie");

static const struct layout {
	bool known;
	uint8_t fixed_bytes;
	uint8_t strings;
} layouts[] = {
	[RECORD_ENTRY] = { true, sizeof(uint16_t), 0 },
	[RECORD_EXIT] = { true, 0, 0 },
	[RECORD_WIDE_ENTRY] = { true, sizeof(uint32_t), 0 },
	[RECORD_REENTRY] = { true, sizeof(uint32_t), 0 },
	[RECORD_RESUME] = { true, sizeof(uint32_t), 0 },
	[RECORD_INFERRED_EXIT] = { true, 0, 0 },
	[RECORD_SUSPEND] = { true, 0, 0 },
	[RECORD_CAPTION] = { true, sizeof(uint16_t), 0 },
	[RECORD_FUNCTION] = { true, sizeof(struct trace_function), FUNCTION_STRINGS },
	[RECORD_SITE] = { true, sizeof(struct trace_site), 1 },
	[RECORD_PROCESS] = { true, sizeof(struct trace_process), PROCESS_STRINGS },
	[RECORD_THREAD] = { true, sizeof(uint32_t), 1 },
	[RECORD_THREAD_END] = { true, 0, 0 },
	[RECORD_PAUSE] = { true, sizeof(uint64_t), 0 },
	[RECORD_MODE] = { true, sizeof(struct trace_mode), 1 },
	[RECORD_ALLOCATE] = { true, sizeof(struct trace_block), 0 },
	[RECORD_FREE] = { true, sizeof(struct trace_block), 0 },
	[RECORD_INSTRUCTIONS] = { true, sizeof(uint32_t), 0 },
	[RECORD_COST] = { true, sizeof(struct trace_cost), 0 },
};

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
	if (record->type >= sizeof layouts / sizeof *layouts || !layouts[record->type].known)
		return "a record is of no known type";
	if (record->ticks < cursor->ticks)
		return "time goes back";
	cursor->ticks = record->ticks;

	const struct layout *layout = &layouts[record->type];

	record->number = 0;
	if (!take(cursor, &record->process, layout->fixed_bytes))
		return cut_short;
	if (record->type == RECORD_CAPTION) {
		if ((size_t)(cursor->end - cursor->at) < record->number)
			return cut_short;
		record->caption = cursor->at;
		cursor->at += record->number;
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
