#include "runtime/calls/transaction.h"

#include "runtime/calls/commit.h"
#include "runtime/calls/context_cache.h"
#include "runtime/calls/filter.h"
#include "runtime/calls/listeners.h"
#include "runtime/session/packet.h"
#include "runtime/store/caption_capture.h"
#include "runtime/sys/clock.h"

enum {
	NO_DEPTH = UINT32_MAX,
	MAX_SKEW_TICKS = 1 << 16,
	MAX_UNCHECKED_TICKS = 1 << 30,
	MAX_CAPTION_BYTES = 8 << 10,
	CALL_RECORD_MAX_BYTES = RECORD_HEADER_MAX_BYTES + sizeof(uint32_t),
	CAPTION_HEADER_BYTES = 3 + sizeof(uint16_t),
};

static void begin(struct step *step, struct recorder *recorder, uint64_t position, uint64_t ticks)
{
	step->recorder = recorder;
	step->last_ticks = recorder->stream.last_ticks;
	/* Two processors' counters may differ by a few ticks. */
	step->ticks = MAX(ticks, step->last_ticks);
	step->depth = position_depth(position);
	step->refused = false;
	step->has_closed = false;
	step->calls_begun = 0;
	step->counted_path = 0;
	step->set_depth = NO_DEPTH;
	step->bytes = 0;
}

bool step_begin_plan(struct step *step, struct recorder *recorder, uint64_t position)
{
	if (position_bytes(position) >= recorder->byte_limit ||
	    recorder->generation != unforked.generation)
		return false;
	uint64_t ticks = process.settings.summary ? 0 : clock_ticks();

	/* The cycle counter may have restarted, and an exclusive step checks for that. */
	if (ticks && ticks - recorder->stream.last_ticks + MAX_SKEW_TICKS > MAX_UNCHECKED_TICKS)
		return false;
	begin(step, recorder, position, ticks);
	step->exclusive = false;
	return true;
}

bool step_commit_plan(struct step *step, uint64_t position)
{
	struct recorder *recorder = step->recorder;
	struct open_call *slot =
		step->set_depth == NO_DEPTH ? &step->set_call : &recorder->calls[step->set_depth];
	uint64_t next = (position & (POSITION_ONE_LEVEL - 1)) + step->bytes +
			step->calls_begun * POSITION_ONE_CALL + step->depth * POSITION_ONE_LEVEL;

	if (step->refused || position_bytes(position) + step->bytes >= recorder->byte_limit ||
	    !commit_all(recorder, position, next, step->records, step->bytes, slot,
			&step->set_call))
		return false;
	recorder->stream.last_ticks = step->last_ticks;
	if (recorder->summary.paths) {
		if (step->counted_path)
			summary_add(&recorder->summary.paths[step->counted_path].calls, 1);
		summary_set_running(&recorder->summary, call_path(step_top(step)));
	}
	return true;
}

void step_begin_exclusive(struct step *step, struct recorder *recorder, uint64_t ticks)
{
	contexts_unfold(recorder);

	uint64_t position = recorder->position;

	begin(step, recorder, position, ticks);
	step->exclusive = true;
	/* An interrupted commit may not have got as far as the packet's header. */
	if (recorder->stream.packet)
		packet_publish(recorder->stream.packet, position_bytes(position),
			       position_calls(position));
}

void step_end_exclusive(struct step *step)
{
	struct recorder *recorder = step->recorder;
	const struct trace_packet *packet = recorder->stream.packet;
	uint64_t epoch = (recorder->position + POSITION_ONE_EPOCH) &
			 (POSITION_ONE_LEVEL - POSITION_ONE_EPOCH);
	bool plans = packet && recorder->restartable && !recorder->listeners && !recorder->guests &&
		     !recorder->commit.gave_up;

	recorder->position =
		step->depth * POSITION_ONE_LEVEL + epoch +
		(packet ? packet->calls * POSITION_ONE_CALL + packet->content_bits / 8 : 0);
	recorder->byte_limit = plans ? recorder->stream.mapped_bytes - STREAM_SLACK_BYTES : 0;
	if (recorder->summary.paths)
		summary_set_running(&recorder->summary, packet ? call_path(step_top(step)) : 0);
}

void step_give_up(struct step *step, enum trace_loss loss)
{
	stream_stop(&step->recorder->stream, loss);
	step->recorder->broken = true;
	step->refused = true;
}

/* Returns NULL if the records are to go nowhere. */
static inline uint8_t *reserve(struct step *step, size_t bytes)
{
	struct stream *stream = &step->recorder->stream;

	if (!step->exclusive) {
		step->refused |= step->bytes + bytes > STEP_PLAN_BYTES;
		return step->refused ? NULL : step->records + step->bytes;
	}

	uint8_t *room = stream->packet ? stream_reserve(stream, bytes, step->ticks) : NULL;

	step->last_ticks = stream->last_ticks;
	return room;
}

static inline void written(struct step *step, const uint8_t *end, unsigned calls)
{
	step->last_ticks = step->ticks;
	if (step->exclusive) {
		stream_commit(&step->recorder->stream, end, calls, step->ticks);
	} else {
		step->bytes = end - step->records;
		step->calls_begun += calls;
	}
}

void step_write(struct step *step, enum trace_record_type type, const void *fields, size_t bytes)
{
	uint8_t *at = reserve(step, RECORD_HEADER_MAX_BYTES + bytes + sizeof(uint64_t));

	if (!at)
		return;
	at += record_header(at, type, step->ticks, step->last_ticks);
	for (size_t i = 0; i < bytes; i += sizeof(uint32_t))
		__builtin_memcpy(at + i, (const char *)fields + i, sizeof(uint32_t));
	written(step, at + bytes, 0);
}

void step_pause(struct step *step)
{
	/* First, since a new packet would be part of the pause. */
	if (!reserve(step, RECORD_HEADER_MAX_BYTES + 2 * sizeof(uint64_t)))
		return;

	uint64_t ticks = MAX(clock_ticks(), step->ticks) - step->ticks;

	step->ticks += ticks;
	step_write(step, RECORD_PAUSE, &ticks, sizeof ticks);
}

static inline uint8_t *put_call(const struct step *step, uint8_t *at, enum trace_record_type type,
				uint32_t id)
{
	bool narrow = type == RECORD_ENTRY && id <= UINT16_MAX;

	at += record_header(at, type == RECORD_ENTRY && !narrow ? RECORD_WIDE_ENTRY : type,
			    step->ticks, step->last_ticks);
	__builtin_memcpy(at, &id, sizeof id);
	return at + (narrow ? sizeof(uint16_t) : sizeof id);
}

/* The values lie after the header already. */
static inline uint8_t *put_caption(const struct step *step, uint8_t *at, uint16_t bytes)
{
	at += record_header(at, RECORD_CAPTION, step->ticks, step->ticks);
	__builtin_memcpy(at, &bytes, sizeof bytes);
	return at + sizeof bytes + bytes;
}

static inline bool counts(enum trace_record_type type, const struct site *site)
{
	return type != RECORD_RESUME && !(site->flags & SITE_CONTINUES_CALLER);
}

static void plan_opening(struct step *step, enum trace_record_type type, const struct site *site,
			 const uint64_t *words)
{
	size_t caption_room = words ? CAPTION_HEADER_BYTES + site->function->caption_bytes : 0;
	uint8_t *at = reserve(step, CALL_RECORD_MAX_BYTES + caption_room);

	if (!at)
		return;
	at = put_call(step, at, type, site->id);
	if (words)
		at = put_caption(step, at,
				 caption_capture(site->function, words, at + CAPTION_HEADER_BYTES));
	written(step, at, counts(type, site));
	if (words && site->has_slow_caption)
		step_pause(step);
}

static __attribute__((noinline)) void write_opening(struct step *step, enum trace_record_type type,
						    const struct open_call *call,
						    const uint64_t *words)
{
	const struct site *site = call->site;
	uint8_t caption[MAX_CAPTION_BYTES];
	bool captioned = words && site->function->caption_bytes <= sizeof caption;
	size_t caption_bytes = captioned ? caption_capture(site->function, words, caption) : 0;
	uint8_t *at = process.settings.summary
			      ? NULL
			      : reserve(step, CALL_RECORD_MAX_BYTES + CAPTION_HEADER_BYTES +
						      caption_bytes);

	if (at) {
		at = put_call(step, at, type, site->id);
		if (captioned) {
			__builtin_memcpy(at + CAPTION_HEADER_BYTES, caption, caption_bytes);
			at = put_caption(step, at, caption_bytes);
		}
		written(step, at, counts(type, site));
	}
	listeners_open(step, step->recorder->listeners, type, call_level(step_top(step)), call,
		       caption, caption_bytes);
}

void step_replace_top(struct step *step, const struct open_call *call)
{
	if (step->exclusive) {
		step->recorder->calls[step->depth] = *call;
		return;
	}
	step->refused |= step->set_depth != NO_DEPTH && step->set_depth != step->depth;
	step->set_depth = step->depth;
	step->set_call = *call;
}

static void define(struct step *step, const struct site *site)
{
	struct recorder *recorder = step->recorder;
	enum trace_loss loss;

	if (step_needs_exclusive(step) && recorder->stream.packet &&
	    (loss = sites_define(&recorder->sites, (struct site *)site, &recorder->stream,
				 step->ticks)))
		step_give_up(step, loss);
}

/* Returns the path that the call runs on. */
static uint32_t summarise(struct step *step, enum trace_record_type type, const struct site *site)
{
	struct summary *summary = &step->recorder->summary;
	uint32_t parent = call_path(step_top(step));
	uint32_t path = summary_find_anywhere(summary, parent, site->function_id);
	enum trace_loss loss;

	if (!path && step_needs_exclusive(step) &&
	    (loss = summary_extend(summary, parent, site->function_id, &path)))
		step_give_up(step, loss);
	if (step->refused)
		return parent;
	if (counts(type, site) && step->exclusive)
		summary->paths[path].calls++;
	else if (counts(type, site))
		step->counted_path = path;
	return summary_time_path(summary, path);
}

void step_open(struct step *step, enum trace_record_type type, const struct open_call *given,
	       const uint64_t *words)
{
	struct recorder *recorder = step->recorder;
	struct open_call call = *given;
	uint64_t path = call_path(step_top(step));

	call.flags = call_flags_under(step_top(step), call.site, call.flags);
	if (step->depth == recorder->depth_limit && step_needs_exclusive(step) &&
	    !recorder_deepen(recorder))
		step_give_up(step, step->depth + 1 == TRACE_MAX_DEPTH ? LOSS_FORMAT_LIMIT
								      : LOSS_NO_MEMORY);
	/*
	 * An aborted commit may leave the new call in the slot of one that the plan closed. The
	 * second try finds it in the entry's own frame and closes it, unless that frame is shared.
	 */
	if (step->has_closed && (type != RECORD_ENTRY || call.site->flags & SITE_INLINED))
		step_needs_exclusive(step);
	if (!(call.flags & CALL_HIDDEN)) {
		if (!call.site->defined)
			define(step, call.site);
		if (process.settings.summary && recorder->stream.packet && !step->refused)
			path = summarise(step, type, call.site);
		if (step->exclusive && !step->refused)
			write_opening(step, type, &call, words);
		else if (!process.settings.summary)
			plan_opening(step, type, call.site, words);
	}
	if (type != RECORD_REENTRY && !step->refused) {
		call.flags |= path << CALL_PATH_SHIFT;
		step->depth++;
		step_replace_top(step, &call);
	}
}

void step_close_to(struct step *step, uint32_t depth, enum trace_record_type type)
{
	for (; step->depth > depth && !step->refused; step->depth--) {
		const struct open_call *call = step_top(step);

		step->has_closed = true;
		if (call->flags & CALL_HIDDEN)
			continue;

		uint8_t *at =
			process.settings.summary ? NULL : reserve(step, RECORD_HEADER_MAX_BYTES);

		if (at)
			written(step, at + record_header(at, type, step->ticks, step->last_ticks),
				0);
		if (step->exclusive)
			listeners_close(step, type, call_level(call) - 1);
	}
}

static bool has_slow_caption(const struct ctrace_function *function)
{
	const struct ctrace_value *values = ctrace_follow(&function->values);

	for (uint32_t i = 0; i < function->value_count; i++)
		if (values[i].hops || values[i].kind >= CTRACE_VALUE_STRING)
			return !(function->flags & CTRACE_FUNCTION_UNCHECKED_CAPTION);
	return false;
}

const struct site *step_add_site(struct step *step, const struct site *draft)
{
	struct site *site =
		step_needs_exclusive(step) ? sites_add(&step->recorder->sites, draft) : NULL;

	if (site) {
		site->kind |= filter_match(site->function);
		site->has_slow_caption = has_slow_caption(site->function);
	} else if (!step->refused) {
		step_give_up(step, LOSS_NO_MEMORY);
	}
	return site;
}

void step_resume(struct step *step, const struct open_call *call)
{
	struct open_call own = *call;

	if (!module_is_mapped(call->site->callee.module) ||
	    !module_is_mapped(call->site->caller.module))
		return;
	own.site = sites_find(&step->recorder->sites, call->site->key);
	if (own.site || (own.site = step_add_site(step, call->site)))
		step_open(step, RECORD_RESUME, &own, NULL);
}
