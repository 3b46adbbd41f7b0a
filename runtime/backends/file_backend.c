#include "runtime/backends/file_backend.h"

#include "runtime/backends/backends.h"
#include "runtime/backends/records.h"
#include "runtime/calls/counting.h"
#include "runtime/store/buffered_stream.h"

void file_backend_begin(struct stream *stream, const struct process_image *image, uint64_t ticks,
			const struct trace_mode *mode)
{
	stream->omits_captions = process.settings.summary && !(process.modes & MODE_KEEPS);
	records_process(stream, image, ticks, process.facts.host, process.facts.command_line);
	records_mode(stream, mode, ticks, process.options);
}

/* The main stream's backend is updated first, so no other backend hears of this. */
static void resume_open_calls(struct transaction *tx)
{
	uint32_t depth = tx->depth;

	tx->depth = 0;
	for (uint32_t at = 1; at <= depth; at++)
		transaction_resume(tx, &tx->recorder->shadow_stack[at]);
}

static uint32_t count_recorded_calls(const struct transaction *tx)
{
	uint32_t count = 0;

	for (uint32_t depth = tx->depth; depth; depth--)
		count += !(shadow_call(tx, depth)->flags & CALL_HIDDEN);
	return count;
}

/* The writer watches the thread's name from here on. */
static void begin_thread(const struct backend *self, struct transaction *tx)
{
	const struct recorder *recorder = tx->recorder;
	struct buffers_channel *shared = recorder->channel.shared;

	if (shared && shared->tid != recorder->tid) {
		__builtin_memcpy(shared->name, recorder->name, sizeof shared->name);
		__atomic_store_n(&shared->tid, recorder->tid, __ATOMIC_RELEASE);
	}
	records_thread(self, tx);
}

static void begin(const struct backend *self, struct transaction *tx, uint32_t previous)
{
	struct recorder *recorder = tx->recorder;
	struct stream *stream = stream_of(self, tx);

	sites_undefine_all(&recorder->sites, self->slot);
	counting_leave_stream(recorder);
	buffered_stream_begin(stream, &recorder->channel, recorder->control);
	stream->has_thread = false;
	stream->buffered.is_busy = previous != TRACE_NO_STREAM;
	if (process.settings.last_size)
		buffered_stream_plan(stream);
	file_backend_begin(
		stream, &recorder->image, tx->ticks,
		&(struct trace_mode){ process.modes, previous, count_recorded_calls(tx) });
	begin_thread(self, tx);
	resume_open_calls(tx);
	if (process.settings.last_size)
		buffered_stream_plan(stream);
}

/* Begins a stream at a thread's first probe, after a fork or a pause, and as --last moves on. */
static bool update(const struct backend *self, struct transaction *tx)
{
	struct stream *stream = stream_of(self, tx);
	uint32_t previous = TRACE_NO_STREAM;

	if (!stream->packet && control_state(tx->recorder->control) != BUFFERS_RECORDING)
		return false;
	if (buffered_stream_is_full(stream)) {
		counting_end_stream(tx);
		previous = stream->packet ? 0 : TRACE_NO_STREAM;
		buffered_stream_finish(stream);
	}
	if (!stream->packet && !stream->stopped)
		begin(self, tx, previous);
	begin_thread(self, tx);
	records_update_mode(stream, tx->ticks, process.options);
	return stream->packet;
}

const struct backend file_backend = {
	.update = update,
	.open = records_open,
	.close = records_close,
	.write = records_write,
	.define_counter = records_define_counter,
	.timer_sample = records_timer_sample,
	.pause = records_pause,
};
