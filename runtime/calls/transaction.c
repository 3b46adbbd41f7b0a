#include "runtime/calls/transaction.h"

#include "runtime/calls/commit.h"
#include "runtime/calls/filter.h"
#include "runtime/calls/site_index.h"
#include "runtime/calls/waiters.h"
#include "runtime/store/caption_capture.h"
#include "runtime/sys/clock.h"

enum {
	MAX_SKEW_TICKS = 1 << 16,
	MAX_UNCHECKED_TICKS = 1 << 30,
};

static void begin(struct transaction *tx, struct recorder *recorder, uint64_t position,
		  uint64_t ticks)
{
	tx->recorder = recorder;
	tx->last_ticks = recorder->streams[STREAM_MAIN].last_ticks;
	/* Two processors' counters may differ by a few ticks. */
	tx->ticks = MAX(ticks, tx->last_ticks);
	tx->probe_ticks = 0;
	tx->depth = position_depth(position);
	tx->refused = false;
	tx->has_closed = false;
	tx->calls_begun = 0;
	tx->set_depth = tx->set_count = 0;
	tx->has_trail = false;
	tx->counter = tx->pieces = 0;
	tx->handler_frame = 0;
	tx->tail_call = NULL;
	tx->bytes = 0;
}

bool transaction_begin_plan(struct transaction *tx, struct recorder *recorder, uint64_t position)
{
	if (position_bytes(position) >= recorder->byte_limit || !recorder_has_caught_up(recorder))
		return false;

	uint64_t ticks = clock_ticks();
	uint64_t last_ticks = recorder->streams[STREAM_MAIN].last_ticks;

	/* The cycle counter may have restarted, and the masked path checks for that. */
	if (ticks - last_ticks + MAX_SKEW_TICKS > MAX_UNCHECKED_TICKS)
		return false;
	begin(tx, recorder, position, ticks);
	tx->is_masked = false;
	return true;
}

bool transaction_commit_plan(struct transaction *tx, uint64_t position)
{
	struct recorder *recorder = tx->recorder;
	uint64_t next = (position & (POSITION_ONE_LEVEL - 1)) + tx->bytes +
			tx->calls_begun * POSITION_ONE_CALL + tx->depth * POSITION_ONE_LEVEL;

	if (tx->refused || position_bytes(position) + tx->bytes >= recorder->byte_limit ||
	    !commit_all(recorder, position, next, tx->records, tx->bytes,
			&recorder->shadow_stack[tx->set_depth], tx->set_calls, tx->set_count))
		return false;
	recorder->streams[STREAM_MAIN].last_ticks = tx->last_ticks;
	return true;
}

void transaction_begin_masked(struct transaction *tx, struct recorder *recorder, uint64_t ticks)
{
	struct stream *stream = &recorder->streams[STREAM_MAIN];
	uint64_t position = recorder->position;

	for (int slot = 0; slot < STREAM_SLOTS; slot++)
		ticks = MAX(ticks, recorder->streams[slot].last_ticks);
	begin(tx, recorder, position, ticks);
	tx->is_masked = true;
	/* An interrupted commit may not have got as far as the packet's header. */
	if (stream->packet)
		stream_publish(stream, position_bytes(position), position_calls(position));
}

void transaction_end_masked(struct transaction *tx)
{
	struct recorder *recorder = tx->recorder;
	const struct stream *stream = &recorder->streams[STREAM_MAIN];
	uint64_t epoch = (recorder->position + POSITION_ONE_EPOCH) &
			 (POSITION_ONE_LEVEL - POSITION_ONE_EPOCH);
	bool is_for_lttng = !process.writes_files && recorder->lttng.is_wanted;
	bool can_commit = recorder_has_only_main_stream(recorder) && recorder->restartable &&
			  !recorder->tls_sharers && !recorder->commit.gave_up &&
			  !(is_for_lttng && process.masks_events);

	recorder->lttng.is_sent_quickly = can_commit && is_for_lttng;
	recorder->position =
		tx->depth * POSITION_ONE_LEVEL + epoch +
		(stream->packet ? stream->calls * POSITION_ONE_CALL + stream->content_bytes : 0);
	recorder->byte_limit = can_commit ? stream->packet_bytes - STREAM_SLACK_BYTES : 0;
}

void transaction_give_up(struct transaction *tx, enum trace_loss loss)
{
	recorder_give_up(tx->recorder, loss);
	tx->refused = true;
}

void transaction_write(struct transaction *tx, const struct record_draft *record)
{
	FOR_EACH_BACKEND (backend, tx->recorder)
		(*backend)->write(*backend, tx, record);
}

static uint64_t reach_probe(struct transaction *tx)
{
	return tx->ticks = MAX(tx->ticks, tx->probe_ticks);
}

void transaction_pause(struct transaction *tx)
{
	uint64_t begin_ticks = reach_probe(tx);

	FOR_EACH_BACKEND (backend, tx->recorder)
		if ((*backend)->pause)
			(*backend)->pause(*backend, tx, begin_ticks);
}

void transaction_replace_top(struct transaction *tx, const struct open_call *call)
{
	if (tx->is_masked) {
		tx->recorder->shadow_stack[tx->depth] = *call;
		return;
	}
	if (!tx->set_count)
		tx->set_depth = tx->depth;

	uint32_t index = tx->depth - tx->set_depth;

	tx->refused |= index > tx->set_count || index >= PLAN_CALLS;
	if (!tx->refused) {
		tx->set_calls[index] = *call;
		tx->set_count = index + 1;
	}
}

static void note_handler(struct transaction *tx, const struct open_call *call, bool opens)
{
	tx->handler_frame = call->frame;
	tx->opens_handler = opens;
}

void transaction_open(struct transaction *tx, enum trace_record_type type,
		      const struct open_call *given, const uint64_t *words)
{
	struct recorder *recorder = tx->recorder;
	const struct open_call *caller = shadow_top(tx);
	struct open_call call = *given;

	if (type != RECORD_RESUME)
		reach_probe(tx);
	call.flags = call_flags_under(caller, call.site, call.flags);
	if (call.site->flags & SITE_CONTINUES_CALLER)
		call.flags |= caller->flags & CALL_PREDATES;
	if (tx->depth == recorder->depth_limit && transaction_needs_mask(tx) &&
	    !recorder_deepen(recorder))
		transaction_give_up(tx, tx->depth + 1 == TRACE_MAX_DEPTH ? LOSS_FORMAT_LIMIT
									 : LOSS_NO_MEMORY);
	/*
	 * A commit that is aborted may already have overwritten a call that the plan closes with
	 * the new one. For an ordinary entry the second try finds that call in its own frame, and
	 * closes it. That does not work where calls share a frame, so those take the masked path.
	 */
	if (tx->has_closed && (type != RECORD_ENTRY || call.site->flags & SITE_INLINED))
		transaction_needs_mask(tx);
	if (words && call.site->function->caption_bytes > MAX_CAPTION_BYTES)
		words = NULL;
	FOR_EACH_BACKEND (backend, recorder)
		if (!(call.flags & CALL_HIDDEN) && !tx->refused)
			(*backend)->open(*backend, tx, type, &call, words);
	if (type != RECORD_REENTRY && !tx->refused) {
		if (type == RECORD_COUNTED_CALL) {
			tx->pieces++;
		} else if (call.site->load) {
			call.mark = load_mark(call.site->load, tx->ticks);
			call.site->load->window_pieces += tx->pieces;
		}
		if (type == RECORD_ENTRY && call.flags & SITE_SIGNAL_HANDLER)
			note_handler(tx, &call, true);
		if (call.flags & SITE_LIBRARY && tx->is_masked)
			site_index_note_library_call(&recorder->sites, call.site,
						     call.return_address);
		recorder->frames_have_risen |= tx->depth && call.frame > caller->frame;
		recorder->has_inner_stack |= call.flags & CALL_BEGINS_STACK &&
					     call.frame >= recorder->stack_low &&
					     call.frame < recorder->stack_high;
		tx->depth++;
		transaction_replace_top(tx, &call);
	}
}

void transaction_close_to(struct transaction *tx, uint32_t depth, enum trace_record_type type)
{
	for (; tx->depth > depth && !tx->refused; tx->depth--) {
		const struct open_call *call = shadow_top(tx);

		reach_probe(tx);
		tx->has_closed = true;
		if (type == RECORD_EXIT && call->flags & SITE_SIGNAL_HANDLER)
			note_handler(tx, call, false);
		waiters_end_call(tx->recorder, call);
		if (type != RECORD_SUSPEND && process.counting)
			call_note_end(call, tx->ticks);
		FOR_EACH_BACKEND (backend, tx->recorder)
			if (!(call->flags & CALL_HIDDEN))
				(*backend)->close(*backend, tx, type);
	}
}

void transaction_replay(struct transaction *tx, const struct backend *backend)
{
	for (uint32_t depth = 1; depth <= tx->depth; depth++) {
		struct open_call *call = &tx->recorder->shadow_stack[depth];

		if (!(call->flags & CALL_HIDDEN))
			backend->open(backend, tx, RECORD_RESUME, call, NULL);
	}
}

const struct cached_site *transaction_add_site(struct transaction *tx,
					       const struct cached_site *draft)
{
	struct cached_site *site =
		transaction_needs_mask(tx) ? sites_add(&tx->recorder->sites, draft) : NULL;

	if (site && !site_index_add(&tx->recorder->sites, site))
		site = NULL;
	if (site) {
		filter_match(site);
		site->fast_advance = POSITION_ONE_LEVEL + sizeof site->fast_record +
				     (opens_new_call(RECORD_ENTRY, site) ? POSITION_ONE_CALL : 0);
		site->has_plain_caption = caption_is_plain(site->function);
	} else if (!tx->refused) {
		transaction_give_up(tx, LOSS_NO_MEMORY);
	}
	return site;
}

void transaction_resume(struct transaction *tx, const struct open_call *call)
{
	struct open_call own = *call;

	if (!site_is_mapped(call->site))
		return;
	own.site = sites_find(&tx->recorder->sites, call->site->key);
	if (own.site || (own.site = transaction_add_site(tx, call->site)))
		transaction_open(tx, RECORD_RESUME, &own, NULL);
}
