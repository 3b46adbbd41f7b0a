#include "runtime/api/playback.h"

#include <errno.h>
#include <stdio.h>

#include "common/base/array.h"
#include "common/base/units.h"
#include "common/format/clock.h"
#include "converters/model/fanout.h"
#include "converters/streams/decoder.h"
#include "runtime/include/ctrace.h"
#include "runtime/store/process.h"
#include "runtime/sys/kernel.h"

/* It sees each call just before the writer does, and works out what only the C API shows. */
struct player {
	struct consumer consumer;
	struct consumer *writer;
	struct playback *out;
	const struct api_state *state;
	/* Of the thread that is being played. */
	const char *later_name;
	uint32_t *open_numbers; /* by depth */
	uint32_t max_depth;
	uint32_t last_probed;  /* the number of the call that began or ended last */
	uint64_t taken_out_ns; /* by the correction, up to that moment */
};

static void apply_flags(struct function *function, unsigned flags)
{
	if (!(flags & CTRACE_FLAG_ALIAS)) {
		function->alias = "";
		function->brief_name = function->label = function->name = function->source_name;
	}
	if (!(flags & CTRACE_FLAG_GROUPS))
		function->groups = "";
	if (!(flags & CTRACE_FLAG_HIGHLIGHT))
		function->flags &= ~FUNCTION_HIGHLIGHT;
}

static bool number_call(struct playback *out)
{
	if (!array_make_room(&out->probe_ns, out->call_count, sizeof *out->probe_ns))
		return false;
	out->probe_ns[out->call_count++] = 0;
	return true;
}

/* What the correction took out since the last probe is that probe's cost. */
static void pass_probe(struct player *player, uint32_t number, uint64_t taken_out_ns)
{
	player->out->probe_ns[player->last_probed] += taken_out_ns - player->taken_out_ns;
	player->last_probed = number;
	player->taken_out_ns = taken_out_ns;
}

static void begin_thread(struct consumer *consumer, struct thread *thread)
{
	struct player *player = (struct player *)consumer;

	(void)thread;
	player->last_probed = player->taken_out_ns = 0;
}

static void enter(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct player *player = (struct player *)consumer;
	uint32_t number = player->out->call_count;

	(void)thread;
	apply_flags(call->function, player->state->flags);
	consumer->stop =
		consumer->stop || !number_call(player->out) ||
		(call->depth == player->max_depth &&
		 !array_make_room(&player->open_numbers, player->max_depth++, sizeof number));
	if (consumer->stop)
		return;
	player->open_numbers[call->depth] = number;
	pass_probe(player, number, call->begin_ns - call->corrected_begin_ns);
}

static void leave(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct player *player = (struct player *)consumer;

	(void)thread;
	if (!consumer->stop)
		pass_probe(player, player->open_numbers[call->depth],
			   call->end_ns - call->corrected_begin_ns - call->total_ns);
}

static void take_extension(struct consumer *consumer, struct thread *thread,
			   const struct extension *extension)
{
	struct player *player = (struct player *)consumer;
	struct inspections *all = &player->out->inspections;

	if (consumer->stop)
		return;

	uint32_t call = extension->depth ? player->open_numbers[extension->depth - 1] : 0;

	if (extension->kind == EXTENSION_INSPECTED_VALUE)
		consumer->stop = !inspections_add_value(all, extension);
	else if (extension->kind == EXTENSION_INSPECT)
		consumer->stop =
			!inspections_add(all, extension, call) ||
			!inspections_tell_last(all, extension->depth, player->writer, thread);
}

/* Unprobed code may have named a thread unseen, so one that still lives is asked. */
static void name_thread(void *context, struct thread *thread)
{
	struct player *player = context;
	char path[48], name[24];

	snprintf(path, sizeof path, "/proc/self/task/%u/comm", thread->tid);

	long length = kernel_read_text(path, name, sizeof name);

	if (length > 0)
		name[length - 1] = 0;
	else if (!*player->later_name)
		return;

	const char *kept = run_string(player->out->run, length > 0 ? name : player->later_name);

	if (kept)
		thread->name = kept;
	else
		player->consumer.stop = true;
}

/* The first time that it is given becomes the trace's origin. */
static uint64_t time_in(struct trace *trace, uint64_t ticks)
{
	return trace_time(trace, clock_unix_ns(&process.clock, ticks));
}

static struct trace *add_trace(struct run *run, const struct api_state *state)
{
	struct trace *trace = run_add_trace(run, "");

	if (!trace)
		return NULL;
	time_in(trace, state->collection.begin_ticks);
	trace->wall_ns = time_in(trace, state->end_ticks);
	trace->has_cpu_times = state->flags & CTRACE_FLAG_CPU;
	trace->utime_ns = state->utime_ns;
	trace->stime_ns = state->stime_ns;
	if (state->flags & CTRACE_FLAG_MEMORY)
		run_add_measures(run, trace, HEAP_MEASURES);
	if (!(state->flags & CTRACE_FLAG_TIME)) {
		trace->measures &= ~(1U << MEASURE_TIME);
		run->measures &= ~(1U << MEASURE_TIME);
	}
	return trace;
}

/* The threads of one stream share a decoder, which has that stream's definitions. */
static bool decode(struct player *player, struct trace *trace, struct consumer *consumer,
		   struct collected_thread *thread)
{
	struct decoder_options options = { TRACE_FORMAT_VERSION, .describe = name_thread,
					   .context = player };

	if (thread == thread->first_in_stream)
		thread->reader = decoder_new(player->out->run, trace, consumer, options);

	struct decoder *decoder = thread->first_in_stream->reader;
	struct error error;
	bool failed = false;

	if (!decoder) {
		player->consumer.stop = true;
		return false;
	}
	player->later_name = thread->name;
	for (const struct collected_packet *packet = thread->first;
	     packet && !failed && !consumer->stop; packet = packet->next)
		failed = decoder_feed(decoder, packet->records, packet->bytes, packet->begin_ticks,
				      &error);
	decoder_end_thread(decoder, time_in(trace, player->state->collection.end_ticks));
	if (failed)
		run_lose(player->out->run, "calls are missing: %s", error.message);
	return !failed;
}

static void decode_all(struct player *player, struct trace *trace)
{
	struct collected_thread *first = player->state->collection.first;
	struct fanout both = { .branches = { &player->consumer, player->writer } };

	fanout_init(&both);
	for (struct collected_thread *thread = first; thread; thread = thread->next)
		if (!decode(player, trace, &both.consumer, thread))
			break;
	for (struct collected_thread *thread = first; thread; thread = thread->next) {
		if (thread->reader)
			decoder_finish(thread->reader, 0);
		thread->reader = NULL;
	}
}

static void add_warnings(struct run *run, const struct api_state *state)
{
	if (state->collection.is_full)
		run_lose(run,
			 "later calls are missing: the profile has filled its %s, which "
			 "ctrace_set_limit() changes",
			 units_bytes(state->collection.limit_bytes).text);
	if (state->has_given_up)
		run_lose(run, "calls may be missing: the recorder ran out of memory, or calls "
			      "nested too deeply");
	if (state->began_late)
		run_lose(run, "calls are missing: this process was not made by fork()");
	if (state->asked_flags & ~state->flags & CTRACE_FLAG_MEMORY)
		run_warn(run, "bytes are left out: link with -lctrace-memory, ahead of any other "
			      "allocator");
	if (process.modes & MODE_FILTERED)
		run_lose(run, "calls are missing: the recording's options leave them out here too");
	if (!run->calls && run->complete)
		run_warn(run, "no calls were seen: only code compiled with -fplugin=ctrace.so has "
			      "probes, and inlined functions need an annotation");
}

static bool play(struct player *player)
{
	struct playback *out = player->out;
	struct trace *trace;

	if (!(out->run = run_new()) || !(trace = add_trace(out->run, player->state)) ||
	    !number_call(out))
		return false;
	decode_all(player, trace);
	run_finish(out->run);
	add_warnings(out->run, player->state);
	return !player->consumer.stop;
}

int playback_run(struct playback *playback, const struct api_state *state,
		 struct consumer *consumer)
{
	struct player player = { .consumer = { .begin_thread = begin_thread,
					       .enter = enter,
					       .leave = leave,
					       .extension = take_extension },
				 .writer = consumer,
				 .out = playback,
				 .state = state };

	*playback = (struct playback){ 0 };

	bool played = play(&player);

	free(player.open_numbers);
	return played ? 0 : -ENOMEM;
}

void playback_free(struct playback *playback)
{
	run_free(playback->run);
	free(playback->probe_ns);
	inspections_free(&playback->inspections);
}
