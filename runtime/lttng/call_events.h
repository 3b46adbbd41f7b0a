/* The events of the provider `ctrace`. LTTng-UST's macros read this file several times. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER ctrace
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "runtime/lttng/call_events.h"

#ifndef CTRACE_CALL_EVENT_TYPES
#define CTRACE_CALL_EVENT_TYPES

#include <stdbool.h>
#include <stdint.h>

#include "common/format/trace_format.h"

struct named_function {
	const char *function;
	const char *file;
	const char *path;
	const char *groups;
	const char *symbol;
	const char *source_name;
	const char *bare_name;
	uint32_t line;
	uint32_t source_hash;
	uint32_t flags; /* enum trace_function_flag */
};

/* A filter reads both of these fields, and an event that has passed it only the first. */
struct field_reads {
	unsigned of_written, of_unwritten;
};

struct call_event {
	uint32_t pid;
	uint32_t tid;
	uint32_t depth;
	uint32_t call_line;
	uint64_t frame;
	uint64_t call;
	uint64_t caller;
	uint64_t program_ns;
	uint64_t late_ns;
	uint64_t work_ns;
	struct named_function callee;
	const char *call_file;
	const char *caption;
	bool folded;
	bool inferred;
	struct field_reads reads;
};

struct count_event {
	uint32_t pid;
	uint32_t tid;
	uint32_t call_line;
	uint64_t calls;
	uint64_t cost_ps;
	uint64_t number;
	struct named_function callee, caller;
	const char *call_file;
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
#define FLAG_FIELD(name, of, flag) lttng_ust_field_integer(uint8_t, name, !!((of).flags & (flag)))

#define FIRST_CALL_FIELDS \
	lttng_ust_field_integer(uint32_t, pid, e->pid) \
	lttng_ust_field_integer(uint32_t, tid, e->tid) \
	lttng_ust_field_integer_hex(uint64_t, frame, e->frame) \
	lttng_ust_field_string(function, e->callee.function) \
	lttng_ust_field_string(file, e->callee.file) \
	lttng_ust_field_integer(uint32_t, line, e->callee.line) \
	lttng_ust_field_string(groups, (e->reads.of_written++, e->callee.groups)) \
	lttng_ust_field_string_nowrite(unwritten, (e->reads.of_unwritten++, e->callee.groups))

#define LAST_CALL_FIELDS \
	lttng_ust_field_integer(uint32_t, depth, e->depth) \
	lttng_ust_field_integer_hex(uint64_t, call, e->call) \
	lttng_ust_field_string(source_name, e->callee.source_name) \
	lttng_ust_field_string(bare_name, e->callee.bare_name) \
	lttng_ust_field_integer_hex(uint32_t, source_hash, e->callee.source_hash) \
	FLAG_FIELD(is_static, e->callee, FUNCTION_STATIC) \
	FLAG_FIELD(is_member, e->callee, FUNCTION_MEMBER) \
	lttng_ust_field_integer(uint64_t, program_ns, e->program_ns) \
	FLAG_FIELD(is_library, e->callee, FUNCTION_LIBRARY) \
	FLAG_FIELD(is_region, e->callee, FUNCTION_REGION) \
	FLAG_FIELD(is_system, e->callee, FUNCTION_SYSTEM)

#define CORRECTION_FIELDS \
	lttng_ust_field_integer(uint64_t, late_ns, e->late_ns) \
	lttng_ust_field_integer(uint64_t, work_ns, e->work_ns)

LTTNG_UST_TRACEPOINT_EVENT_CLASS(ctrace, opening,
	LTTNG_UST_TP_ARGS(struct call_event *, e),
	LTTNG_UST_TP_FIELDS(
		FIRST_CALL_FIELDS
		lttng_ust_field_string(symbol, e->callee.symbol)
		FLAG_FIELD(highlight, e->callee, FUNCTION_HIGHLIGHT)
		lttng_ust_field_string(call_file, e->call_file)
		lttng_ust_field_integer(uint32_t, call_line, e->call_line)
		lttng_ust_field_string(caption, e->caption)
		lttng_ust_field_integer(uint8_t, folded, e->folded)
		lttng_ust_field_integer_hex(uint64_t, caller, e->caller)
		LAST_CALL_FIELDS
		lttng_ust_field_string(path, e->callee.path)
		lttng_ust_field_integer_hex(uint16_t, inline_scopes,
					    e->callee.flags >> FUNCTION_INLINE_SCOPES_SHIFT)
		CORRECTION_FIELDS
	)
)

LTTNG_UST_TRACEPOINT_EVENT_CLASS(ctrace, closing,
	LTTNG_UST_TP_ARGS(struct call_event *, e),
	LTTNG_UST_TP_FIELDS(
		FIRST_CALL_FIELDS
		lttng_ust_field_integer(uint8_t, inferred, e->inferred)
		LAST_CALL_FIELDS
		CORRECTION_FIELDS
	)
)

#define CALL_EVENT(class, name) \
	LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(ctrace, class, ctrace, name, \
		LTTNG_UST_TP_ARGS(struct call_event *, e))

CALL_EVENT(opening, function_entry)
CALL_EVENT(opening, function_resume)
CALL_EVENT(opening, function_piece)
CALL_EVENT(opening, function_open)
CALL_EVENT(closing, function_exit)
CALL_EVENT(closing, function_suspend)

LTTNG_UST_TRACEPOINT_EVENT(ctrace, sample,
	LTTNG_UST_TP_ARGS(const struct call_event *, e, uint32_t, interval_ns, uint32_t, pieces),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint32_t, pid, e->pid)
		lttng_ust_field_integer(uint32_t, tid, e->tid)
		lttng_ust_field_string(function, e->callee.function)
		lttng_ust_field_integer_hex(uint64_t, call, e->call)
		lttng_ust_field_integer(uint32_t, interval_ns, interval_ns)
		lttng_ust_field_integer(uint32_t, pieces, pieces)
		lttng_ust_field_integer(uint64_t, program_ns, e->program_ns)
		CORRECTION_FIELDS
	)
)

#define FUNCTION_FIELDS(prefix, of) \
	lttng_ust_field_string(prefix##function, (of).function) \
	lttng_ust_field_string(prefix##file, (of).file) \
	lttng_ust_field_integer(uint32_t, prefix##line, (of).line) \
	lttng_ust_field_string(prefix##groups, (of).groups) \
	lttng_ust_field_string(prefix##source_name, (of).source_name) \
	lttng_ust_field_string(prefix##bare_name, (of).bare_name) \
	lttng_ust_field_integer_hex(uint32_t, prefix##source_hash, (of).source_hash) \
	FLAG_FIELD(prefix##is_static, of, FUNCTION_STATIC) \
	FLAG_FIELD(prefix##is_member, of, FUNCTION_MEMBER) \
	FLAG_FIELD(prefix##is_library, of, FUNCTION_LIBRARY) \
	FLAG_FIELD(prefix##is_region, of, FUNCTION_REGION) \
	FLAG_FIELD(prefix##is_system, of, FUNCTION_SYSTEM) \
	lttng_ust_field_string(prefix##path, (of).path) \
	lttng_ust_field_integer_hex(uint16_t, prefix##inline_scopes, \
				    (of).flags >> FUNCTION_INLINE_SCOPES_SHIFT)

LTTNG_UST_TRACEPOINT_EVENT(ctrace, count,
	LTTNG_UST_TP_ARGS(const struct count_event *, e),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint32_t, pid, e->pid)
		lttng_ust_field_integer(uint32_t, tid, e->tid)
		lttng_ust_field_integer(uint64_t, calls, e->calls)
		FUNCTION_FIELDS(, e->callee)
		lttng_ust_field_string(symbol, e->callee.symbol)
		lttng_ust_field_string(call_file, e->call_file)
		lttng_ust_field_integer(uint32_t, call_line, e->call_line)
		FUNCTION_FIELDS(caller_, e->caller)
		lttng_ust_field_integer(uint64_t, cost_ps, e->cost_ps)
		lttng_ust_field_integer(uint64_t, number, e->number)
	)
)

LTTNG_UST_TRACEPOINT_EVENT(ctrace, counts_sent,
	LTTNG_UST_TP_ARGS(uint32_t, pid, uint32_t, tid, uint64_t, total, bool, by_thread,
			  bool, is_final),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint32_t, pid, pid)
		lttng_ust_field_integer(uint32_t, tid, tid)
		lttng_ust_field_integer(uint64_t, total, total)
		lttng_ust_field_integer(uint8_t, by_thread, by_thread)
		lttng_ust_field_integer(uint8_t, is_final, is_final)
	)
)

LTTNG_UST_TRACEPOINT_EVENT(ctrace, warning,
	LTTNG_UST_TP_ARGS(const char *, text),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_string(text, text)
		lttng_ust_field_integer(uint8_t, calls_missing, 1)
	)
)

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
