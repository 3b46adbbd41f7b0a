#include "runtime/outputs/stream_output.h"

#include "runtime/calls/context_cache.h"
#include "runtime/calls/filter.h"

static void write_mode(struct stream *stream, uint64_t ticks, const struct trace_mode *mode)
{
	if (mode->flags || *process.options)
		stream_write(stream, RECORD_MODE, ticks, mode, sizeof *mode,
			     (const char *[]){ process.options, NULL });
}

void thread_stream_introduce(struct stream *stream, const struct process_image *image,
			     uint64_t ticks, const struct trace_mode *mode)
{
	struct trace_process fields = { .pid = image->pid,
					.parent_pid = image->parent_pid,
					.begin_ticks = image->begin_ticks,
					.clock = process.recording.status->clock,
					.cost = process.cost };

	stream_write(stream, RECORD_PROCESS, ticks, &fields, sizeof fields,
		     (const char *[]){ process.host, process.program, process.command_line, NULL });
	write_mode(stream, ticks, mode);
}

static void announce_thread(struct recorder *recorder, uint64_t ticks)
{
	stream_write(&recorder->stream, RECORD_THREAD, ticks, &recorder->tid, sizeof recorder->tid,
		     (const char *[]){ recorder->name, NULL });
	recorder->announced = true;
}

/* The listeners know these calls already. */
static void resume_open_calls(struct transaction *tx)
{
	struct recorder *recorder = tx->recorder;
	uint32_t depth = tx->depth;
	uint32_t listeners = recorder->listeners;

	recorder->listeners = 0;
	tx->depth = 0;
	for (uint32_t at = 1; at <= depth; at++)
		transaction_resume(tx, &recorder->shadow_stack[at]);
	recorder->listeners = listeners;
}

static uint32_t count_recorded_calls(const struct transaction *tx)
{
	uint32_t count = 0;

	for (uint32_t depth = tx->depth; depth; depth--)
		count += !(shadow_call(tx, depth)->flags & CALL_HIDDEN);
	return count;
}

static void begin(struct transaction *tx, uint32_t previous)
{
	struct recorder *recorder = tx->recorder;
	struct stream *stream = &recorder->stream;
	enum trace_loss loss;

	recorder->modes = process.modes;
	sites_undefine_all(&recorder->sites);
	if (process.settings.last_size)
		flight_plan(&recorder->flight, stream);
	thread_stream_introduce(
		stream, &recorder->image, tx->ticks,
		&(struct trace_mode){ recorder->modes, previous, count_recorded_calls(tx) });
	announce_thread(recorder, tx->ticks);
	if (process.settings.summary && stream->packet &&
	    (loss = context_cache_begin(&recorder->contexts)
			    ? summary_begin(&recorder->summary, stream->packet->stream)
			    : LOSS_NO_MEMORY))
		stream_stop(stream, loss);
	resume_open_calls(tx);
	if (process.settings.last_size)
		flight_plan(&recorder->flight, stream);
}

void thread_stream_update(struct transaction *tx)
{
	struct recorder *recorder = tx->recorder;
	uint32_t previous = flight_end_if_full(&recorder->flight, &recorder->stream);

	if (!recorder->stream.packet)
		begin(tx, previous);
	if (!recorder->announced)
		announce_thread(recorder, tx->ticks);
	if (recorder->modes != process.modes) {
		recorder->modes = process.modes;
		write_mode(&recorder->stream, tx->ticks,
			   &(struct trace_mode){ recorder->modes, TRACE_NO_STREAM, 0 });
	}
}
