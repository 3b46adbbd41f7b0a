/* Splits bytes into records, and checks that each is whole. What they mean is the decoder's job. */
#ifndef CTRACE_RECORD_H
#define CTRACE_RECORD_H

#include <stdbool.h>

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

struct record {
	enum trace_record_type type;
	uint64_t ticks;
	union {
		uint64_t number; /* the site, tid, pause, instructions or size of the caption */
		struct trace_function function;
		struct trace_site site;
		struct trace_process process;
		struct trace_mode mode;
		struct trace_block block;
		struct trace_cost cost;
	};
	const uint8_t *caption;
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

/* Reads a record and moves past it. Returns NULL, or what is wrong with it. */
const char *record_read(struct record_cursor *cursor, struct record *record);

#endif
