/* Splits bytes into records, and checks that each is complete. The decoder gives them meaning. */
#ifndef CTRACE_RECORD_H
#define CTRACE_RECORD_H

#include <stdbool.h>
#include <string.h>

#include "common/format/trace_format.h"

/* The strings of each record that has several, in their order. */
enum {
	STRING_NAME,
	STRING_BARE_NAME,
	STRING_SYMBOL,
	STRING_ALIAS,
	STRING_FILE,
	STRING_GROUPS,
	STRING_CAPTION,
	FUNCTION_STRINGS,
};

enum {
	STRING_HOST,
	STRING_PROGRAM,
	STRING_COMMAND_LINE,
	PROCESS_STRINGS,
};

/* What a record does to its thread's stack of open calls. */
enum record_effect {
	EFFECT_NONE,
	EFFECT_PUSH,
	EFFECT_REENTER, /* a call counts, but the stack stays as it is */
	EFFECT_POP,
	EFFECT_POP_ALL,
};

/* After its header, a record has a fixed part, then either a block of bytes or strings. */
struct record_layout {
	uint8_t first_version; /* the format that introduced the type; 0 if there is no such type */
	uint8_t fixed_bytes;
	uint8_t strings;
	bool has_bytes; /* the fixed part ends with their count, in 16 bits */
	enum record_effect effect;
};

/* Returns NULL if `type` is no enum trace_record_type. */
const struct record_layout *record_layout(uint64_t type);

struct record {
	const struct record_layout *layout;
	enum trace_record_type type;
	uint64_t ticks;
	union {
		uint64_t number; /* the site, tid, pause, work or count of instructions */
		struct trace_function function;
		struct trace_site site;
		struct trace_process process;
		struct trace_mode mode;
		struct trace_block block;
		struct trace_cost cost;
		struct trace_extension extension;
		struct trace_counting counting;
		struct trace_counter counter;
		struct trace_count count;
		struct trace_sample sample;
		struct trace_timer_sample timer_sample;
	};
	const uint8_t *bytes; /* if layout->has_bytes */
	uint16_t size;
	const char *strings[FUNCTION_STRINGS];
};

struct record_cursor {
	const uint8_t *at;
	const uint8_t *end;
	uint64_t ticks; /* of the record before */
};

/* The time of a record whose first two bytes are `header`, and not of FORM_LONG. */
static inline uint64_t record_short_time(uint64_t ticks_before, uint32_t header)
{
	return ticks_before +
	       (((header >> TRACE_FORM_BITS) - ticks_before) & (TRACE_SHORT_TIME_SPAN - 1));
}

/*
 * Nearly all of a trace is entries and exits in their short forms. The decoder and the forwarder
 * take those inline with the functions below, and leave every other record to record_read().
 */
struct short_record {
	enum trace_form form;
	uint32_t word; /* the record's first four bytes */
};

static inline uint32_t short_entry_site(struct short_record record)
{
	return record.word >> 16;
}

/* Looks at the next record without taking it. Returns false if fewer than four bytes are left. */
static inline bool short_record_peek(const struct record_cursor *cursor,
				     struct short_record *record)
{
	uint32_t word;

	/* In this form, the compiler computes the limit once for a whole loop. */
	if ((intptr_t)cursor->at > (intptr_t)cursor->end - (intptr_t)sizeof word)
		return false;
	memcpy(&word, cursor->at, sizeof word);
	*record = (struct short_record){ word & ((1 << TRACE_FORM_BITS) - 1), word };
	return true;
}

/* Moves past a record of FORM_ENTRY or FORM_EXIT. The cursor then has that record's time. */
static inline void short_record_skip(struct record_cursor *cursor, struct short_record record)
{
	cursor->at += record.form == FORM_ENTRY ? sizeof(uint32_t) : sizeof(uint16_t);
	cursor->ticks = record_short_time(cursor->ticks, record.word);
}

/*
 * If the record is a whole one of FORM_SHORT and of this type, moves past it and returns true. Its
 * only field has `size` bytes.
 */
static inline bool short_record_take(struct record_cursor *cursor, struct short_record record,
				     enum trace_record_type type, void *field, size_t size)
{
	const size_t header_bytes = sizeof(uint16_t) + sizeof(uint8_t);

	if (record.form != FORM_SHORT || (uint8_t)(record.word >> 16) != type ||
	    (size_t)(cursor->end - cursor->at) < header_bytes + size)
		return false;
	memcpy(field, cursor->at + header_bytes, size);
	cursor->at += header_bytes + size;
	cursor->ticks = record_short_time(cursor->ticks, record.word);
	return true;
}

/* Reads a record and moves past it. Returns NULL, or what is wrong with it. */
const char *record_read(struct record_cursor *cursor, struct record *record);

/*
 * Moves quickly past the short records that most of a stream consists of: entries, exits, pieces,
 * work and pauses. The cursor's time stays behind, so later short times come out too early.
 */
void record_skip_calls(struct record_cursor *cursor);

/* Whether the record is a RECORD_PROCESS with a usable clock, as a stream's first must be. */
bool record_is_valid_process(const struct record *record);

/* What a stream begins with. Without a record of its own, the mode is the default. */
struct stream_start {
	struct trace_process process;
	struct trace_mode mode;
};

/* Reads the start of a stream's first packet. Returns false if it has no valid process. */
bool record_read_start(const void *records, size_t size, struct stream_start *start);

#endif
