/* Passes calls to the LTTng provider. It is active only on the masked path. */
#include "runtime/backends/backends.h"
#include "runtime/calls/filter.h"
#include "runtime/calls/transaction.h"
#include "runtime/store/caption_capture.h"
#include "runtime/sys/libc_call.h"

struct measurement {
	const struct recorder *recorder;
	enum trace_record_type type;
	struct trace_block block;
};

struct extension_notice {
	const struct recorder *recorder;
	const struct record_draft *record;
};

struct renaming {
	uint32_t pid, tid;
	const char *name;
};

static bool update(const struct backend *self, struct transaction *tx)
{
	struct recorder *recorder = tx->recorder;
	bool was_active = recorder->lttng_knows_calls;

	recorder->lttng_knows_calls = lttng_wants_calls();
	if (recorder->lttng_knows_calls && !was_active)
		transaction_replay(tx, self);
	return recorder->lttng_knows_calls;
}

static void emit(void *notice)
{
	process.provider->emit(notice);
}

static void send(const struct transaction *tx, const struct open_call *call,
		 struct call_notice *notice)
{
	notice->pid = tx->recorder->image.pid;
	notice->tid = tx->recorder->tid;
	notice->depth = call_level(call) - 1;
	notice->cost_ns = process.event_cost_ns;
	notice->follows_pause = tx->recorder->is_lttng_interrupted;
	tx->recorder->is_lttng_interrupted = false;
	cancellation_hold_for(emit, notice);
}

static void open_call(const struct backend *self, struct transaction *tx,
		      enum trace_record_type type, struct open_call *call, const uint64_t *words)
{
	const struct cached_site *site = call->site;
	struct surroundings surroundings = recorder_surroundings(tx->recorder, site, words);
	uint8_t room[sizeof(struct trace_caption) + MAX_CAPTION_BYTES];
	struct trace_caption *caption = (struct trace_caption *)room;

	if (type == RECORD_COUNTED_CALL)
		type = RECORD_RESUME;
	if (type == RECORD_RESUME && !site_is_mapped(site))
		return;
	*caption = (struct trace_caption){ 0 };
	if (words)
		caption->value_bytes =
			caption_capture(site->function, words, &surroundings, caption->values);
	send(tx, call,
	     &(struct call_notice){ .type = type,
				    .frame = call->frame,
				    .function = site->function,
				    .call_file = site->place ? ctrace_place_file(site->place) : "",
				    .call_line = site->place ? site->place->line : 0,
				    .site_flags = site->flags,
				    .caption = caption->values,
				    .caption_bytes = caption->value_bytes });
	/* The event has only the text, which a reader cannot put the result into. */
	if (words && type == RECORD_ENTRY && site->function->flags & CTRACE_FUNCTION_SHOWS_RESULT)
		self->write(self, tx,
			    &(struct record_draft){
				    RECORD_EXTENSION, caption,
				    sizeof *caption + caption->value_bytes,
				    (const char *[]){ text_at(&site->function->caption), NULL },
				    EXTENSION_CAPTION });
}

static void close_call(const struct backend *self, struct transaction *tx,
		       enum trace_record_type type)
{
	(void)self;
	send(tx, shadow_top(tx), &(struct call_notice){ .type = type, .call_file = "" });
}

static void emit_measurement(void *argument)
{
	const struct measurement *it = argument;

	process.provider->measure(it->type, it->recorder->image.pid, it->recorder->tid,
				  it->block.serial, it->block.bytes);
}

static void emit_extension(void *argument)
{
	const struct extension_notice *it = argument;
	const struct record_draft *record = it->record;
	size_t size = record->field_bytes + strings_bytes(record->strings);
	uint8_t bytes[UINT16_MAX];

	if (size > sizeof bytes)
		return;
	put_fields(bytes, record->fields, record->field_bytes, record->strings);
	process.provider->extend(it->recorder->image.pid, it->recorder->tid,
				 (struct trace_extension){ record->kind, size }, bytes);
}

static void write_record(const struct backend *self, struct transaction *tx,
			 const struct record_draft *record)
{
	enum trace_record_type type = record->type;
	struct measurement measurement = { .recorder = tx->recorder, .type = type };

	(void)self;
	if (type == RECORD_EXTENSION && record->kind > EXTENSION_INSPECTED_VALUE)
		cancellation_hold_for(emit_extension,
				      &(struct extension_notice){ tx->recorder, record });
	if (type == RECORD_INSTRUCTIONS)
		measurement.block.bytes = *(const uint32_t *)record->fields;
	else if ((type == RECORD_ALLOCATE || type == RECORD_FREE) && process.modes & MODE_MEMORY)
		measurement.block = *(const struct trace_block *)record->fields;
	else
		return;
	cancellation_hold_for(emit_measurement, &measurement);
}

static void emit_name(void *argument)
{
	const struct renaming *it = argument;

	process.provider->rename(it->pid, it->tid, it->name);
}

static void rename_thread(const struct backend *self, const struct recorder *renamed,
			  const char name[16])
{
	(void)self;
	cancellation_hold_for(emit_name,
			      &(struct renaming){ renamed->image.pid, renamed->tid, name });
}

const struct backend lttng_backend = {
	.update = update,
	.open = open_call,
	.close = close_call,
	.write = write_record,
	.rename = rename_thread,
};
