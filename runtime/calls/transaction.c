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

static void begin(struct transaction *tx, struct recorder *recorder, uint64_t position,
		  uint64_t ticks)
{
	tx->recorder = recorder;
	tx->last_ticks = recorder->stream.last_ticks;
	/* Two processors' counters may differ by a few ticks. */
	tx->ticks = MAX(ticks, tx->last_ticks);
	tx->depth = position_depth(position);
	tx->refused = false;
	tx->has_closed = false;
	tx->calls_begun = 0;
	tx->counted_path = 0;
	tx->set_depth = NO_DEPTH;
	tx->bytes = 0;
}

bool transaction_begin_plan(struct transaction *tx, struct recorder *recorder, uint64_t position)
{
	if (position_bytes(position) >= recorder->byte_limit ||
	    recorder->generation != wipe_on_fork.generation)
		return false;
	uint64_t ticks = process.settings.summary ? 0 : clock_ticks();

	/* The cycle counter may have restarted, and an exclusive step checks for that. */
	if (ticks && ticks - recorder->stream.last_ticks + MAX_SKEW_TICKS > MAX_UNCHECKED_TICKS)
		return false;
	begin(tx, recorder, position, ticks);
	tx->is_masked = false;
	return true;
}

bool transaction_commit_plan(struct transaction *tx, uint64_t position)
{
	struct recorder *recorder = tx->recorder;
	struct open_call *slot =
		tx->set_depth == NO_DEPTH ? &tx->set_call : &recorder->shadow_stack[tx->set_depth];
	uint64_t next = (position & (POSITION_ONE_LEVEL - 1)) + tx->bytes +
			tx->calls_begun * POSITION_ONE_CALL + tx->depth * POSITION_ONE_LEVEL;

	if (tx->refused || position_bytes(position) + tx->bytes >= recorder->byte_limit ||
	    !commit_all(recorder, position, next, tx->records, tx->bytes, slot, &tx->set_call))
		return false;
	recorder->stream.last_ticks = tx->last_ticks;
	if (recorder->summary.paths) {
		if (tx->counted_path)
			summary_add(&recorder->summary.paths[tx->counted_path].calls, 1);
		summary_set_running(&recorder->summary, call_path(shadow_top(tx)));
	}
	return true;
}

void transaction_begin_masked(struct transaction *tx, struct recorder *recorder, uint64_t ticks)
{
	context_cache_deactivate(recorder);

	uint64_t position = recorder->position;

	begin(tx, recorder, position, ticks);
	tx->is_masked = true;
	/* An interrupted commit may not have got as far as the packet's header. */
	if (recorder->stream.packet)
		packet_publish(recorder->stream.packet, position_bytes(position),
			       position_calls(position));
}

void transaction_end_masked(struct transaction *tx)
{
	struct recorder *recorder = tx->recorder;
	const struct trace_packet *packet = recorder->stream.packet;
	uint64_t epoch = (recorder->position + POSITION_ONE_EPOCH) &
			 (POSITION_ONE_LEVEL - POSITION_ONE_EPOCH);
	bool plans = packet && recorder->restartable && !recorder->listeners &&
		     !recorder->tls_sharers && !recorder->commit.gave_up;

	recorder->position =
		tx->depth * POSITION_ONE_LEVEL + epoch +
		(packet ? packet->calls * POSITION_ONE_CALL + packet->content_bits / 8 : 0);
	recorder->byte_limit = plans ? recorder->stream.mapped_bytes - STREAM_SLACK_BYTES : 0;
	if (recorder->summary.paths)
		summary_set_running(&recorder->summary, packet ? call_path(shadow_top(tx)) : 0);
}

void transaction_give_up(struct transaction *tx, enum trace_loss loss)
{
	stream_stop(&tx->recorder->stream, loss);
	tx->recorder->broken = true;
	tx->refused = true;
}

/* Returns NULL if the records are to go nowhere. */
static inline uint8_t *reserve(struct transaction *tx, size_t bytes)
{
	struct stream *stream = &tx->recorder->stream;

	if (!tx->is_masked) {
		tx->refused |= tx->bytes + bytes > PLAN_BYTES;
		return tx->refused ? NULL : tx->records + tx->bytes;
	}

	uint8_t *room = stream->packet ? stream_reserve(stream, bytes, tx->ticks) : NULL;

	tx->last_ticks = stream->last_ticks;
	return room;
}

static inline void written(struct transaction *tx, const uint8_t *end, unsigned calls)
{
	tx->last_ticks = tx->ticks;
	if (tx->is_masked) {
		stream_commit(&tx->recorder->stream, end, calls, tx->ticks);
	} else {
		tx->bytes = end - tx->records;
		tx->calls_begun += calls;
	}
}

void transaction_write(struct transaction *tx, enum trace_record_type type, const void *fields,
		       size_t bytes)
{
	uint8_t *at = reserve(tx, RECORD_HEADER_MAX_BYTES + bytes + sizeof(uint64_t));

	if (!at)
		return;
	at += record_header(at, type, tx->ticks, tx->last_ticks);
	for (size_t i = 0; i < bytes; i += sizeof(uint32_t))
		__builtin_memcpy(at + i, (const char *)fields + i, sizeof(uint32_t));
	written(tx, at + bytes, 0);
}

void transaction_pause(struct transaction *tx)
{
	/* First, since a new packet would be part of the pause. */
	if (!reserve(tx, RECORD_HEADER_MAX_BYTES + 2 * sizeof(uint64_t)))
		return;

	uint64_t ticks = MAX(clock_ticks(), tx->ticks) - tx->ticks;

	tx->ticks += ticks;
	transaction_write(tx, RECORD_PAUSE, &ticks, sizeof ticks);
}

static inline uint8_t *put_call(const struct transaction *tx, uint8_t *at,
				enum trace_record_type type, uint32_t id)
{
	bool narrow = type == RECORD_ENTRY && id <= UINT16_MAX;

	at += record_header(at, type == RECORD_ENTRY && !narrow ? RECORD_WIDE_ENTRY : type,
			    tx->ticks, tx->last_ticks);
	__builtin_memcpy(at, &id, sizeof id);
	return at + (narrow ? sizeof(uint16_t) : sizeof id);
}

/* The values lie after the header already. */
static inline uint8_t *put_caption(const struct transaction *tx, uint8_t *at, uint16_t bytes)
{
	at += record_header(at, RECORD_CAPTION, tx->ticks, tx->ticks);
	__builtin_memcpy(at, &bytes, sizeof bytes);
	return at + sizeof bytes + bytes;
}

static inline bool counts(enum trace_record_type type, const struct cached_site *site)
{
	return type != RECORD_RESUME && !(site->flags & SITE_CONTINUES_CALLER);
}

static void plan_opening(struct transaction *tx, enum trace_record_type type,
			 const struct cached_site *site, const uint64_t *words)
{
	size_t caption_room = words ? CAPTION_HEADER_BYTES + site->function->caption_bytes : 0;
	uint8_t *at = reserve(tx, CALL_RECORD_MAX_BYTES + caption_room);

	if (!at)
		return;
	at = put_call(tx, at, type, site->id);
	if (words)
		at = put_caption(tx, at,
				 caption_capture(site->function, words, at + CAPTION_HEADER_BYTES));
	written(tx, at, counts(type, site));
	if (words && site->has_slow_caption)
		transaction_pause(tx);
}

static __attribute__((noinline)) void write_opening(struct transaction *tx,
						    enum trace_record_type type,
						    const struct open_call *call,
						    const uint64_t *words)
{
	const struct cached_site *site = call->site;
	uint8_t caption[MAX_CAPTION_BYTES];
	bool captioned = words && site->function->caption_bytes <= sizeof caption;
	size_t caption_bytes = captioned ? caption_capture(site->function, words, caption) : 0;
	uint8_t *at =
		process.settings.summary
			? NULL
			: reserve(tx, CALL_RECORD_MAX_BYTES + CAPTION_HEADER_BYTES + caption_bytes);

	if (at) {
		at = put_call(tx, at, type, site->id);
		if (captioned) {
			__builtin_memcpy(at + CAPTION_HEADER_BYTES, caption, caption_bytes);
			at = put_caption(tx, at, caption_bytes);
		}
		written(tx, at, counts(type, site));
	}
	listeners_open(tx, tx->recorder->listeners, type, call_level(shadow_top(tx)), call, caption,
		       caption_bytes);
}

void transaction_replace_top(struct transaction *tx, const struct open_call *call)
{
	if (tx->is_masked) {
		tx->recorder->shadow_stack[tx->depth] = *call;
		return;
	}
	tx->refused |= tx->set_depth != NO_DEPTH && tx->set_depth != tx->depth;
	tx->set_depth = tx->depth;
	tx->set_call = *call;
}

static void define(struct transaction *tx, const struct cached_site *site)
{
	struct recorder *recorder = tx->recorder;
	enum trace_loss loss;

	if (transaction_needs_mask(tx) && recorder->stream.packet &&
	    (loss = sites_define(&recorder->sites, (struct cached_site *)site, &recorder->stream,
				 tx->ticks)))
		transaction_give_up(tx, loss);
}

/* Returns the path that the call runs on. */
static uint32_t summarise(struct transaction *tx, enum trace_record_type type,
			  const struct cached_site *site)
{
	struct summary *summary = &tx->recorder->summary;
	uint32_t parent = call_path(shadow_top(tx));
	uint32_t path = summary_find_anywhere(summary, parent, site->function_id);
	enum trace_loss loss;

	if (!path && transaction_needs_mask(tx) &&
	    (loss = summary_extend(summary, parent, site->function_id, &path)))
		transaction_give_up(tx, loss);
	if (tx->refused)
		return parent;
	if (counts(type, site) && tx->is_masked)
		summary->paths[path].calls++;
	else if (counts(type, site))
		tx->counted_path = path;
	return summary_time_path(summary, path);
}

void transaction_open(struct transaction *tx, enum trace_record_type type,
		      const struct open_call *given, const uint64_t *words)
{
	struct recorder *recorder = tx->recorder;
	struct open_call call = *given;
	uint64_t path = call_path(shadow_top(tx));

	call.flags = call_flags_under(shadow_top(tx), call.site, call.flags);
	if (tx->depth == recorder->depth_limit && transaction_needs_mask(tx) &&
	    !recorder_deepen(recorder))
		transaction_give_up(tx, tx->depth + 1 == TRACE_MAX_DEPTH ? LOSS_FORMAT_LIMIT
									 : LOSS_NO_MEMORY);
	/*
	 * An aborted commit may leave the new call in the slot of one that the plan closed. The
	 * second try finds it in the entry's own frame and closes it, unless that frame is shared.
	 */
	if (tx->has_closed && (type != RECORD_ENTRY || call.site->flags & SITE_INLINED))
		transaction_needs_mask(tx);
	if (!(call.flags & CALL_HIDDEN)) {
		if (!call.site->defined)
			define(tx, call.site);
		if (process.settings.summary && recorder->stream.packet && !tx->refused)
			path = summarise(tx, type, call.site);
		if (tx->is_masked && !tx->refused)
			write_opening(tx, type, &call, words);
		else if (!process.settings.summary)
			plan_opening(tx, type, call.site, words);
	}
	if (type != RECORD_REENTRY && !tx->refused) {
		call.flags |= path << CALL_PATH_SHIFT;
		tx->depth++;
		transaction_replace_top(tx, &call);
	}
}

void transaction_close_to(struct transaction *tx, uint32_t depth, enum trace_record_type type)
{
	for (; tx->depth > depth && !tx->refused; tx->depth--) {
		const struct open_call *call = shadow_top(tx);

		tx->has_closed = true;
		if (call->flags & CALL_HIDDEN)
			continue;

		uint8_t *at =
			process.settings.summary ? NULL : reserve(tx, RECORD_HEADER_MAX_BYTES);

		if (at)
			written(tx, at + record_header(at, type, tx->ticks, tx->last_ticks), 0);
		if (tx->is_masked)
			listeners_close(tx, type, call_level(call) - 1);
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

const struct cached_site *transaction_add_site(struct transaction *tx,
					       const struct cached_site *draft)
{
	struct cached_site *site =
		transaction_needs_mask(tx) ? sites_add(&tx->recorder->sites, draft) : NULL;

	if (site) {
		site->kind |= filter_match(site->function);
		site->has_slow_caption = has_slow_caption(site->function);
	} else if (!tx->refused) {
		transaction_give_up(tx, LOSS_NO_MEMORY);
	}
	return site;
}

void transaction_resume(struct transaction *tx, const struct open_call *call)
{
	struct open_call own = *call;

	if (!module_is_mapped(call->site->callee.module) ||
	    !module_is_mapped(call->site->caller.module))
		return;
	own.site = sites_find(&tx->recorder->sites, call->site->key);
	if (own.site || (own.site = transaction_add_site(tx, call->site)))
		transaction_open(tx, RECORD_RESUME, &own, NULL);
}
