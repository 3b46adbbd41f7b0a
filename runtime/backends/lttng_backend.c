/* Writes records for the LTTng provider. runtime/sending/sending.c has them sent. */
#include "runtime/backends/backends.h"
#include "runtime/backends/records.h"
#include "runtime/calls/counting.h"
#include "runtime/calls/filter.h"
#include "runtime/sys/libc_call.h"

struct renaming {
	uint32_t pid, tid;
	const char *name;
};

static uintptr_t frame_at(const struct event_queue *queue, uint32_t level)
{
	const struct recorder *recorder =
		(const void *)((const char *)queue -
			       offsetof(struct recorder, lttng.records.queue));
	uint32_t low = MIN(level, recorder->depth_limit);

	/* Hidden calls lie between those that have levels of their own. */
	for (uint32_t high = position_depth(recorder->position);
	     low < high && call_level(&recorder->shadow_stack[low]) < level;) {
		uint32_t middle = (low + high) / 2;

		if (call_level(&recorder->shadow_stack[middle]) < level)
			low = middle + 1;
		else
			high = middle;
	}
	return recorder->shadow_stack[low].frame ?: recorder->stack_high;
}

static void begin(const struct backend *self, struct transaction *tx)
{
	struct recorder *recorder = tx->recorder;
	struct stream *stream = stream_of(self, tx);

	sites_undefine_all(&recorder->sites, self->slot);
	if (self->slot == STREAM_MAIN)
		counting_leave_stream(recorder);
	recorder->lttng.records.queue.frame_at = frame_at;
	queued_stream_begin(stream, &recorder->lttng.records);
	stream->has_thread = false;
	records_process(stream, &recorder->image, tx->ticks, "", "");
	records_mode(stream, &(struct trace_mode){ process.modes, TRACE_NO_STREAM, 0 }, tx->ticks,
		     "");
	records_thread(self, tx);
	transaction_replay(tx, self);
}

/* A stream lasts as long as some session wants the calls. */
static bool update(const struct backend *self, struct transaction *tx)
{
	struct stream *stream = stream_of(self, tx);

	/* No session wants the scratch stream in which probes are timed, but it must stay. */
	if (stream->packet && !stream->storage)
		return true;
	tx->recorder->lttng.is_wanted = lttng_wants_calls();
	if (!tx->recorder->lttng.is_wanted)
		stream_abandon(stream);
	else if (!stream->packet && !stream->stopped)
		begin(self, tx);
	records_thread(self, tx);
	records_update_mode(stream, tx->ticks, "");
	return stream->packet;
}

static void open_call(const struct backend *self, struct transaction *tx,
		      enum trace_record_type type, struct open_call *call, const uint64_t *words)
{
	if (type == RECORD_RESUME && !site_is_mapped(call->site))
		records_write(self, tx, RECORD_OF(RECORD_RESUME, (uint32_t){ TRACE_OMITTED_SITE }));
	else
		records_open(self, tx, type, call, words);
}

static void send_name(void *argument)
{
	const struct renaming *it = argument;

	process.provider->rename(it->pid, it->tid, it->name);
}

static void rename_thread(const struct backend *self, const struct recorder *renamed,
			  const char name[16])
{
	(void)self;
	cancellation_hold_for(send_name,
			      &(struct renaming){ renamed->image.pid, renamed->tid, name });
}

/* It writes no pauses: all from a probe's record to the end of the sending is one. */
#define LTTNG_BACKEND(its_slot)                                                                    \
	{                                                                                          \
		.update = update, .open = open_call, .close = records_close,                       \
		.write = records_write, .define_counter = records_define_counter,                  \
		.rename = rename_thread, .slot = (its_slot)                                        \
	}

const struct backend lttng_backend = LTTNG_BACKEND(STREAM_MAIN);
const struct backend lttng_beside_files_backend = LTTNG_BACKEND(STREAM_THIRD);
