#include "converters/summary/call_log.h"

#include <sys/param.h>

#include "converters/summary/allocate.h"

/* Centuries, and low enough that sums of times cannot overflow. */
#define MAX_NS (1ULL << 62)

enum {
	LEAST_CALL_BYTES = 7,
	STORED_EXTENSION_FORM =
		1 << 30, /* beside the flags: the caption is a CAPTION_OF_EXTENSION */
	STORED_FLAGS = LOGGED_FLAGS | CALL_RESUMED | CALL_REENTRY | CALL_INHERITED | CALL_COUNTED |
		       CALL_INFERRED | CALL_SUSPENDED | CALL_UNFINISHED | CALL_SLOW |
		       CALL_ORDINARY | CALL_THINNED,
};

void call_log_clear(struct call_log *log)
{
	call_log_cut(log, 0);
	free(log->calls);
}

void call_log_grow(struct call_log *log)
{
	log->capacity = MAX(2 * log->capacity, 16);
	log->calls = must_have(reallocarray(log->calls, log->capacity, sizeof *log->calls));
}

/* The caller of a call at this depth that would follow the first `count`. */
static uint32_t parent_after(const struct call_log *log, uint32_t count, uint32_t depth)
{
	uint32_t at = count - 1;

	while (at != NO_CALL && log->calls[at].depth >= depth)
		at = log->calls[at].parent;
	return at;
}

/* Puts the call after the first `count`. */
static void place(struct call_log *log, uint32_t count, struct logged_call call)
{
	call.parent = parent_after(log, count, call.depth);
	log->calls[count] = call;
	if (call.flags & LOGGED_OPEN)
		log->innermost = count;
}

static void add(struct call_log *log, const struct logged_call *call)
{
	call_log_append(log);
	place(log, log->count - 1, *call);
}

void call_log_sift(struct call_log *log, uint32_t first, bool marks,
		   bool (*keeps)(const struct logged_call *call, const void *context),
		   const void *context)
{
	uint32_t count = first, dropped_depth = UINT32_MAX;

	for (uint32_t i = first; i < log->count; i++) {
		const struct logged_call *call = &log->calls[i];

		if (call->depth <= dropped_depth) {
			if (call->flags & LOGGED_OPEN || keeps(call, context)) {
				dropped_depth = UINT32_MAX;
				place(log, count++, *call);
				continue;
			}
			dropped_depth = call->depth;
			if (marks)
				call_log_mark_thinned(log, parent_after(log, count, call->depth));
		}
		if (!log->borrows) {
			free(call->caption);
			free(call->amounts);
		}
	}
	log->count = count;
}

static bool is_long(const struct logged_call *call, const void *grain_ns)
{
	return call->total_ns >= *(const uint64_t *)grain_ns && !(call->flags & LOGGED_SAMPLE);
}

static bool is_long_or_telling(const struct logged_call *call, const void *grain_ns)
{
	return call->flags & (LOGGED_EXTENSION | LOGGED_RELEASES) || is_long(call, grain_ns);
}

void call_log_thin(struct call_log *log, uint32_t first, uint64_t grain_ns, bool is_strict)
{
	call_log_sift(log, first, true, is_strict ? is_long : is_long_or_telling, &grain_ns);
}

struct call_log call_log_part(const struct call_log *log, uint32_t caller, uint32_t first,
			      uint32_t end)
{
	struct call_log part = call_log_new(log->stream, log->tid);

	part.borrows = true;
	for (uint32_t at = caller; at != NO_CALL; at = log->calls[at].parent)
		call_log_append(&part);
	for (uint32_t at = caller, i = part.count; i--; at = log->calls[at].parent) {
		part.calls[i] = log->calls[at];
		part.calls[i].parent = i - 1;
	}
	for (uint32_t i = first; i < end; i++)
		add(&part, &log->calls[i]);
	return part;
}

static uint32_t count_before(const struct call_log *log, uint64_t time_ns)
{
	uint32_t low = 0;

	for (uint32_t high = log->count; low < high;) {
		uint32_t middle = low + (high - low) / 2;

		if (log->calls[middle].begin_ns < time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct call_log call_log_during(const struct call_log *log, uint64_t begin_ns, uint64_t end_ns)
{
	uint32_t first = count_before(log, begin_ns), caller = first - 1;

	while (caller != NO_CALL && logged_end_ns(&log->calls[caller]) < begin_ns)
		caller = log->calls[caller].parent;

	struct call_log part = call_log_part(log, caller, first, count_before(log, end_ns));

	for (uint32_t i = 0; i < part.count; i++)
		if (part.calls[i].begin_ns < begin_ns || logged_end_ns(&part.calls[i]) > end_ns)
			part.calls[i].flags |= CALL_THINNED;
	return part;
}

static void transfer_caption(struct transfer *transfer, struct logged_call *call, uint32_t flags)
{
	uint32_t size = transfer_count(transfer, call->caption ? call->caption->size : 0, 1);

	if (!call->caption) {
		call->caption = must_have(calloc(1, sizeof *call->caption + size + 1));
		call->caption->size = size;
		call->caption->form =
			flags & STORED_EXTENSION_FORM ? CAPTION_OF_EXTENSION : CAPTION_OF_VALUES;
	}
	transfer_bytes(transfer, call->caption->bytes, size);
}

static void transfer_amounts(struct transfer *transfer, struct logged_call *call)
{
	if (!call->amounts)
		call->amounts = must_have(calloc(AMOUNT_COUNT, sizeof *call->amounts));
	for (int i = FIRST_CHARGED_MEASURE; i < AMOUNT_COUNT; i++)
		FIELD(transfer, call->amounts[i]);
}

static void transfer_call(struct transfer *transfer, struct logged_call *call,
			  const struct logged_call *before)
{
	bool has_extension = call->caption && call->caption->form == CAPTION_OF_EXTENSION;
	uint32_t flags =
		transfer_number(transfer, (call->flags & STORED_FLAGS) |
						  (has_extension ? STORED_EXTENSION_FORM : 0) |
						  (call->caption ? CALL_CAPTIONED : 0) |
						  (call->amounts ? CALL_MEASURED : 0));

	call->flags = flags & STORED_FLAGS;
	FIELD(transfer, call->site);
	FIELD(transfer, call->depth);
	FIELD_AFTER(transfer, call->serial, before->serial);
	FIELD_AFTER(transfer, call->begin_ns, before->begin_ns);
	FIELD_AFTER(transfer, call->lag_ns, before->lag_ns);
	FIELD(transfer, call->total_ns);
	if (flags & LOGGED_SAMPLE)
		call->elapsed_ns = 0;
	else
		FIELD_AFTER(transfer, call->elapsed_ns, call->total_ns);
	if (flags & LOGGED_OPEN)
		FIELD(transfer, call->path);
	if (flags & CALL_CAPTIONED)
		transfer_caption(transfer, call, flags);
	if (flags & CALL_MEASURED)
		transfer_amounts(transfer, call);
}

/* Whether the last call fits those before it. The open calls must be one chain from a root. */
static bool is_valid(const struct call_log *log, uint32_t innermost_before)
{
	const struct logged_call *call = &log->calls[log->count - 1];
	const struct logged_call *parent =
		call->parent == NO_CALL ? NULL : &log->calls[call->parent];

	return call->depth == (parent ? parent->depth + 1 : 0) &&
	       !(parent && parent->flags & LOGGED_EVENT) &&
	       (call->begin_ns | call->elapsed_ns | call->total_ns) < MAX_NS &&
	       (call->flags & LOGGED_OPEN
			? call->parent == innermost_before
			: innermost_before == NO_CALL ||
				  call->depth > log->calls[innermost_before].depth);
}

void call_log_transfer(struct transfer *transfer, struct call_log *log)
{
	struct logged_call before = { 0 };

	for (uint64_t i = 0, count = transfer_count(transfer, log->count, LEAST_CALL_BYTES);
	     i < count && !transfer->is_damaged; i++) {
		struct logged_call call = transfer->out ? log->calls[i] : (struct logged_call){ 0 };
		uint32_t innermost = log->innermost;

		transfer_call(transfer, &call, &before);
		before = call;
		if (transfer->out)
			continue;
		add(log, &call);
		if (transfer->is_damaged || !is_valid(log, innermost)) {
			transfer->is_damaged = true;
			log->innermost = innermost;
			call_log_cut(log, i);
		}
	}
}
