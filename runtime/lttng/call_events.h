/* The events of the provider `ctrace`. LTTng-UST's macros read this file several times. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER ctrace
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "runtime/lttng/call_events.h"

#ifndef CTRACE_CALL_EVENT_TYPES
#define CTRACE_CALL_EVENT_TYPES

#include <stdbool.h>
#include <stdint.h>

struct call_event {
	uint32_t pid;
	uint32_t tid;
	uint32_t depth;
	uint32_t line;
	uint32_t call_line;
	uint32_t source_hash;
	uint16_t inline_scopes;
	uint64_t frame;
	uint64_t call;
	uint64_t caller;
	uint64_t program_ns;
	const char *function;
	const char *file;
	const char *path;
	const char *groups;
	const char *symbol;
	const char *call_file;
	const char *caption;
	const char *source_name;
	const char *bare_name;
	bool highlight;
	bool is_static;
	bool is_member;
	bool is_library;
	bool is_region;
	bool folded;
	bool inferred;
};

struct measure_event {
	uint32_t pid;
	uint32_t tid;
	uint64_t call;
	uint64_t block;
	uint64_t amount;
};

struct extension_event {
	uint32_t pid;
	uint32_t tid;
	uint16_t kind;
	uint16_t size;
	const uint8_t *bytes;
	uint64_t call;
	const char *text;
};

struct thread_event {
	uint32_t pid;
	uint32_t tid;
	uint32_t parent_pid;
	uint32_t modes;
	uint64_t image;
	uint64_t first_call;
	const char *thread_name;
	const char *program;
	const char *command_line;
	const char *options;
};

#endif

#if !defined(CTRACE_CALL_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define CTRACE_CALL_EVENTS_H

#include <lttng/tracepoint.h>

/* clang-format off */
#define FIRST_CALL_FIELDS \
	lttng_ust_field_integer(uint32_t, pid, e->pid) \
	lttng_ust_field_integer(uint32_t, tid, e->tid) \
	lttng_ust_field_integer_hex(uint64_t, frame, e->frame) \
	lttng_ust_field_string(function, e->function) \
	lttng_ust_field_string(file, e->file) \
	lttng_ust_field_integer(uint32_t, line, e->line) \
	lttng_ust_field_string(groups, e->groups)

#define LAST_CALL_FIELDS \
	lttng_ust_field_integer(uint32_t, depth, e->depth) \
	lttng_ust_field_integer_hex(uint64_t, call, e->call) \
	lttng_ust_field_string(source_name, e->source_name) \
	lttng_ust_field_string(bare_name, e->bare_name) \
	lttng_ust_field_integer_hex(uint32_t, source_hash, e->source_hash) \
	lttng_ust_field_integer(uint8_t, is_static, e->is_static) \
	lttng_ust_field_integer(uint8_t, is_member, e->is_member) \
	lttng_ust_field_integer(uint64_t, program_ns, e->program_ns) \
	lttng_ust_field_integer(uint8_t, is_library, e->is_library) \
	lttng_ust_field_integer(uint8_t, is_region, e->is_region)

LTTNG_UST_TRACEPOINT_EVENT_CLASS(ctrace, opening,
	LTTNG_UST_TP_ARGS(const struct call_event *, e),
	LTTNG_UST_TP_FIELDS(
		FIRST_CALL_FIELDS
		lttng_ust_field_string(symbol, e->symbol)
		lttng_ust_field_integer(uint8_t, highlight, e->highlight)
		lttng_ust_field_string(call_file, e->call_file)
		lttng_ust_field_integer(uint32_t, call_line, e->call_line)
		lttng_ust_field_string(caption, e->caption)
		lttng_ust_field_integer(uint8_t, folded, e->folded)
		lttng_ust_field_integer_hex(uint64_t, caller, e->caller)
		LAST_CALL_FIELDS
		lttng_ust_field_string(path, e->path)
		lttng_ust_field_integer_hex(uint16_t, inline_scopes, e->inline_scopes)
	)
)

LTTNG_UST_TRACEPOINT_EVENT_CLASS(ctrace, closing,
	LTTNG_UST_TP_ARGS(const struct call_event *, e),
	LTTNG_UST_TP_FIELDS(
		FIRST_CALL_FIELDS
		lttng_ust_field_integer(uint8_t, inferred, e->inferred)
		LAST_CALL_FIELDS
	)
)

#define CALL_EVENT(class, name) \
	LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(ctrace, class, ctrace, name, \
		LTTNG_UST_TP_ARGS(const struct call_event *, e))

CALL_EVENT(opening, function_entry)
CALL_EVENT(opening, function_resume)
CALL_EVENT(opening, function_open)
CALL_EVENT(closing, function_exit)
CALL_EVENT(closing, function_suspend)

LTTNG_UST_TRACEPOINT_EVENT_CLASS(ctrace, measure,
	LTTNG_UST_TP_ARGS(const struct measure_event *, e),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint32_t, pid, e->pid)
		lttng_ust_field_integer(uint32_t, tid, e->tid)
		lttng_ust_field_integer(uint64_t, amount, e->amount)
		lttng_ust_field_integer(uint64_t, block, e->block)
		lttng_ust_field_integer_hex(uint64_t, call, e->call)
	)
)

#define MEASURE_EVENT(name) \
	LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(ctrace, measure, ctrace, name, \
		LTTNG_UST_TP_ARGS(const struct measure_event *, e))

MEASURE_EVENT(allocate)
MEASURE_EVENT(free)
MEASURE_EVENT(instructions)

LTTNG_UST_TRACEPOINT_EVENT(ctrace, extension,
	LTTNG_UST_TP_ARGS(const struct extension_event *, e),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint32_t, pid, e->pid)
		lttng_ust_field_integer(uint32_t, tid, e->tid)
		lttng_ust_field_integer(uint16_t, kind, e->kind)
		lttng_ust_field_string(text, e->text)
		lttng_ust_field_sequence(uint8_t, bytes, e->bytes, uint16_t, e->size)
		lttng_ust_field_integer_hex(uint64_t, call, e->call)
	)
)

LTTNG_UST_TRACEPOINT_EVENT(ctrace, thread,
	LTTNG_UST_TP_ARGS(const struct thread_event *, e),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint32_t, pid, e->pid)
		lttng_ust_field_integer(uint32_t, tid, e->tid)
		lttng_ust_field_string(thread_name, e->thread_name)
		lttng_ust_field_string(program, e->program)
		lttng_ust_field_string(command_line, e->command_line)
		lttng_ust_field_integer(uint32_t, parent_pid, e->parent_pid)
		lttng_ust_field_integer_hex(uint64_t, image, e->image)
		lttng_ust_field_integer_hex(uint64_t, first_call, e->first_call)
		lttng_ust_field_integer_hex(uint32_t, modes, e->modes)
		lttng_ust_field_string(options, e->options)
	)
)
/* clang-format on */

#define events_are_enabled() (lttng_ust_tracepoint_enabled(ctrace, function_entry) != 0)

#endif

#include <lttng/tracepoint-event.h>
