#include "runtime/calls/listeners.h"

#include "runtime/calls/filter.h"
#include "runtime/sys/cancellation.h"

struct measurement {
	const struct recorder *recorder;
	enum trace_record_type type;
	struct trace_block block;
};

struct renaming {
	uint32_t pid;
	const struct thread_name *name;
};

/* It may end at any moment, so it is read once. */
static const struct collector *collector_among(uint32_t listeners)
{
	return listeners & LISTENER_COLLECTOR
		       ? __atomic_load_n(&process.collector, __ATOMIC_ACQUIRE)
		       : NULL;
}

static void emit(void *call)
{
	process.provider->emit(call);
}

static void tell(const struct transaction *tx, uint32_t listeners, struct call_notice *call)
{
	const struct collector *collector = collector_among(listeners);

	call->pid = tx->recorder->image.pid;
	call->tid = tx->recorder->tid;
	call->cost_ns = process.event_cost_ns;
	if (listeners & LISTENER_LTTNG)
		cancellation_hold_for(emit, call);
	if (collector)
		collector->call(call, tx->ticks);
}

void listeners_open(const struct transaction *tx, uint32_t listeners, enum trace_record_type type,
		    uint32_t outer_calls, const struct open_call *call, const uint8_t *caption,
		    size_t caption_bytes)
{
	const struct cached_site *site = call->site;

	if (listeners)
		tell(tx, listeners,
		     &(struct call_notice){ .type = type,
					    .depth = outer_calls,
					    .frame = call->frame,
					    .function = site->function,
					    .call_file =
						    site->place ? text_at(&site->place->file) : "",
					    .call_line = site->place ? site->place->line : 0,
					    .site_flags = site->flags,
					    .caption = caption,
					    .caption_bytes = caption_bytes });
}

void listeners_close(const struct transaction *tx, enum trace_record_type type,
		     uint32_t outer_calls)
{
	if (tx->recorder->listeners)
		tell(tx, tx->recorder->listeners,
		     &(struct call_notice){ .type = type, .depth = outer_calls, .call_file = "" });
}

static void emit_measurement(void *argument)
{
	const struct measurement *it = argument;

	process.provider->measure(it->type, it->recorder->image.pid, it->recorder->tid,
				  it->block.serial, it->block.bytes);
}

void listeners_measure(const struct transaction *tx, enum trace_record_type type, uint64_t serial,
		       uint64_t amount)
{
	const struct recorder *recorder = tx->recorder;
	struct measurement measurement = { recorder, type, { serial, amount } };
	const struct collector *collector = collector_among(recorder->listeners);
	bool is_heap = type != RECORD_INSTRUCTIONS;

	if (recorder->listeners & LISTENER_LTTNG && (!is_heap || process.modes & MODE_MEMORY))
		cancellation_hold_for(emit_measurement, &measurement);
	if (collector && collector->heap && is_heap)
		collector->heap(type, &measurement.block, recorder->tid, tx->ticks);
}

static void emit_name(void *argument)
{
	const struct renaming *it = argument;

	process.provider->rename(it->pid, it->name->tid, it->name->text);
}

void listeners_rename(const struct recorder *recorder, const struct thread_name *name)
{
	if (recorder->listeners & LISTENER_LTTNG)
		cancellation_hold_for(emit_name, &(struct renaming){ recorder->image.pid, name });
}

void listeners_end_step(const struct transaction *tx)
{
	const struct collector *collector = collector_among(tx->recorder->listeners);

	if (collector)
		collector->step_ended(tx->recorder->tid, tx->ticks);
}

void listeners_update(struct transaction *tx)
{
	struct recorder *recorder = tx->recorder;
	uint32_t known = recorder->listeners;

	if (recorder->collection != process.collections)
		known &= ~LISTENER_COLLECTOR;
	recorder->collection = process.collections;
	recorder->listeners = recorder->broken
				      ? 0
				      : (lttng_wants_calls() ? LISTENER_LTTNG : 0) |
						(process.collector ? LISTENER_COLLECTOR : 0);

	uint32_t newcomers = recorder->listeners & ~known;

	for (uint32_t depth = 1; newcomers && depth <= tx->depth; depth++) {
		const struct open_call *call = shadow_call(tx, depth);

		if (!(call->flags & CALL_HIDDEN) && module_is_mapped(call->site->callee.module) &&
		    module_is_mapped(call->site->caller.module))
			listeners_open(tx, newcomers, RECORD_RESUME, call_level(call) - 1, call,
				       NULL, 0);
	}
}
