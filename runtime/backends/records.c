#include "runtime/backends/records.h"

#include "common/abi/names_abi.h"
#include "runtime/store/caption_capture.h"
#include "runtime/sys/clock.h"

enum {
	CALL_RECORD_MAX_BYTES = RECORD_HEADER_MAX_BYTES + sizeof(uint32_t),
	DRAFT_HEADER_MAX_BYTES = RECORD_HEADER_MAX_BYTES + sizeof(struct trace_extension),
	CAPTION_HEADER_BYTES = 3 + sizeof(uint16_t),
};

void records_process(struct stream *stream, const struct process_image *image, uint64_t ticks,
		     const char *host, const char *command_line)
{
	struct trace_process fields = { .pid = image->pid,
					.parent_pid = image->parent_pid,
					.begin_ticks = image->begin_ticks,
					.clock = process.clock,
					.cost = process.cost };

	stream_write(stream, RECORD_PROCESS, ticks, &fields, sizeof fields,
		     (const char *[]){ host, process.facts.program, command_line, NULL });
}

void records_mode(struct stream *stream, const struct trace_mode *mode, uint64_t ticks,
		  const char *options)
{
	stream->modes = mode->flags;
	if (mode->flags || *options)
		stream_write(stream, RECORD_MODE, ticks, mode, sizeof *mode,
			     (const char *[]){ options, NULL });
}

void records_update_mode(struct stream *stream, uint64_t ticks, const char *options)
{
	if (stream->packet && stream->modes != process.modes)
		records_mode(stream, &(struct trace_mode){ process.modes, TRACE_NO_STREAM, 0 },
			     ticks, options);
}

void records_thread(const struct backend *self, struct transaction *tx)
{
	const struct recorder *recorder = tx->recorder;
	struct stream *stream = stream_of(self, tx);

	if (stream->packet && !stream->has_thread)
		stream_write(stream, RECORD_THREAD, tx->ticks, &recorder->tid, sizeof recorder->tid,
			     (const char *[]){ recorder->name, NULL });
	stream->has_thread = true;
}

void records_function(struct stream *stream, const struct ctrace_function *function, uint32_t id,
		      uint64_t ticks)
{
	struct trace_function fields = { id, function->line, function_flags_in_trace(function),
					 function->source_hash };
	const struct ctrace_packed_names *packed = ctrace_packed_names_of(function);
	const char *names[] = { text_at(&function->name), text_at(&function->bare_name),
				text_at(&function->symbol), NULL };
	const char *others[] = { text_at(&function->alias), text_at(&function->file),
				 text_at(&function->groups), text_at(&function->caption), NULL };
	size_t bytes = sizeof fields + strings_bytes(others) +
		       (packed ? ctrace_unpacked_bytes(packed) : strings_bytes(names));
	uint8_t *at = stream_reserve(stream, RECORD_HEADER_MAX_BYTES + bytes, ticks);

	if (!at)
		return;
	at += record_header(at, RECORD_FUNCTION, ticks, stream->last_ticks);
	at = put_fields(at, &fields, sizeof fields, packed ? NULL : names);
	if (packed)
		at = (uint8_t *)ctrace_unpack_names(packed, (char *)at);
	stream_commit(stream, put_fields(at, NULL, 0, others), 0, ticks);
}

/* Returns the number of the site's function, which it defines first if need be. May give up. */
static uint32_t define_function(const struct backend *self, struct transaction *tx,
				const struct cached_site *site)
{
	struct sites *sites = &tx->recorder->sites;
	struct cached_site *entry = sites_entry_of_function(sites, site);

	if (!entry) {
		transaction_give_up(tx, LOSS_NO_MEMORY);
		return 0;
	}

	struct site_number *number = &entry->numbers[self->slot];

	if (!number->is_defined) {
		*number = (struct site_number){ sites->defined[self->slot].functions++, true };
		records_function(stream_of(self, tx), site->function, number->id, tx->ticks);
	}
	return number->id;
}

static __attribute__((noinline)) void define_site(const struct backend *self,
						  struct transaction *tx, struct cached_site *site)
{
	uint32_t *count = &tx->recorder->sites.defined[self->slot].sites;

	if (*count == TRACE_MAX_SITES) {
		transaction_give_up(tx, LOSS_FORMAT_LIMIT);
		return;
	}

	struct trace_site fields = { (*count)++, define_function(self, tx, site),
				     site->place ? site->place->line : 0, site->flags };

	site->numbers[self->slot] = (struct site_number){ fields.id, true };
	/* The fast path writes narrow entries to the main stream, always with their captions. */
	if (self->slot == STREAM_MAIN && fields.id <= UINT16_MAX && !site->shows_arguments &&
	    !(stream_of(self, tx)->omits_captions && site->function->caption))
		site->fast_record = fields.id << 16 | FORM_ENTRY;
	stream_write(stream_of(self, tx), RECORD_SITE, tx->ticks, &fields, sizeof fields,
		     (const char *[]){ site->place ? ctrace_place_file(site->place) : "", NULL });
}

void records_define_counter(const struct backend *self, struct transaction *tx, uint32_t counter,
			    const struct counted_arc *arc)
{
	if (!arc->site->numbers[self->slot].is_defined)
		define_site(self, tx, (struct cached_site *)arc->site);

	struct trace_counter fields = { counter, arc->site->numbers[self->slot].id,
					arc->caller ? define_function(self, tx, arc->caller)
						    : TRACE_NO_CALLER,
					arc->work, arc->written };

	records_write(self, tx, RECORD_OF(RECORD_COUNTER, fields));
}

void records_timer_sample(const struct backend *self, struct transaction *tx,
			  struct code_owner owner, uint32_t time_ns)
{
	const struct ctrace_function *function = ctrace_reach(&owner.body->function);
	struct cached_site like = { .name = text_at(&function->name),
				    .function = function,
				    .callee = owner };
	struct trace_timer_sample fields = { define_function(self, tx, &like), time_ns };

	if (!tx->refused)
		records_write(self, tx, RECORD_OF(RECORD_TIMER_SAMPLE, fields));
}

/* Returns where a record may go: in the plan or in the stream. NULL if it is to go nowhere. */
static inline uint8_t *reserve(struct transaction *tx, struct stream *stream, size_t bytes)
{
	if (!tx->is_masked) {
		tx->refused |= tx->bytes + bytes > PLAN_BYTES;
		return tx->refused ? NULL : tx->records + tx->bytes;
	}

	uint8_t *room = stream->packet ? stream_reserve(stream, bytes, tx->ticks) : NULL;

	tx->last_ticks = stream->last_ticks;
	return room;
}

static inline void finish(struct transaction *tx, struct stream *stream, const uint8_t *end,
			  unsigned calls)
{
	tx->last_ticks = tx->ticks;
	if (tx->is_masked) {
		stream_commit(stream, end, calls, tx->ticks);
	} else {
		tx->bytes = end - tx->records;
		tx->calls_begun += calls;
	}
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

static inline uint8_t *put_caption(const struct transaction *tx, uint8_t *at,
				   const struct cached_site *site, const uint64_t *words)
{
	struct surroundings surroundings = recorder_surroundings(tx->recorder, site, words);
	uint16_t bytes =
		caption_capture(site->function, words, &surroundings, at + CAPTION_HEADER_BYTES);

	at += record_header(at, RECORD_CAPTION, tx->ticks, tx->ticks);
	__builtin_memcpy(at, &bytes, sizeof bytes);
	return at + sizeof bytes + bytes;
}

void records_open(const struct backend *self, struct transaction *tx, enum trace_record_type type,
		  struct open_call *call, const uint64_t *words)
{
	const struct cached_site *site = call->site;
	struct stream *stream = stream_of(self, tx);

	if (!site->numbers[self->slot].is_defined && transaction_needs_mask(tx) && stream->packet)
		define_site(self, tx, (struct cached_site *)site);
	if (stream->omits_captions)
		words = NULL;

	size_t caption_room = words ? CAPTION_HEADER_BYTES + site->function->caption_bytes : 0;
	uint8_t *at = reserve(tx, stream, CALL_RECORD_MAX_BYTES + caption_room);

	if (!at)
		return;
	at = put_call(tx, at, type, site->numbers[self->slot].id);
	if (words)
		at = put_caption(tx, at, site, words);
	finish(tx, stream, at, opens_new_call(type, site));
	/* It may have asked the kernel. The masked path ends with a pause of its own. */
	if (words && !site->has_plain_caption && !tx->is_masked)
		records_pause(self, tx, tx->ticks);
}

void records_close(const struct backend *self, struct transaction *tx, enum trace_record_type type)
{
	struct stream *stream = stream_of(self, tx);
	uint8_t *at = reserve(tx, stream, RECORD_HEADER_MAX_BYTES);

	if (at)
		finish(tx, stream, at + record_header(at, type, tx->ticks, tx->last_ticks), 0);
}

/* The C API and a recording may want different things. */
static bool is_wanted(const struct stream *stream, const struct record_draft *record)
{
	if (record->type == RECORD_ALLOCATE || record->type == RECORD_FREE)
		return stream->modes & MODE_MEMORY;
	if (record->kind == EXTENSION_INSPECT || record->kind == EXTENSION_INSPECTED_VALUE)
		return stream->takes_inspections;
	if (record->kind == EXTENSION_RESULT)
		return !stream->omits_captions;
	if (record->type == RECORD_EXTENSION)
		return !stream->omits_captions && !stream->takes_inspections;
	return record->type != RECORD_INSTRUCTIONS || stream->modes & MODE_INSTRUCTIONS;
}

void records_write(const struct backend *self, struct transaction *tx,
		   const struct record_draft *record)
{
	struct stream *stream = stream_of(self, tx);
	size_t bytes = record->field_bytes + strings_bytes(record->strings);
	struct trace_extension head = { record->kind, bytes };
	uint8_t *at = is_wanted(stream, record) && bytes <= UINT16_MAX
			      ? reserve(tx, stream, DRAFT_HEADER_MAX_BYTES + bytes)
			      : NULL;

	if (!at)
		return;
	at += record_header(at, record->type, tx->ticks, tx->last_ticks);
	if (record->type == RECORD_EXTENSION)
		at = put_fields(at, &head, sizeof head, NULL);
	finish(tx, stream, put_fields(at, record->fields, record->field_bytes, record->strings), 0);
}

void records_pause(const struct backend *self, struct transaction *tx, uint64_t begin_ticks)
{
	/* With a second stream every probe is masked, which the measured cost does not cover. */
	uint32_t to_come = tx->recorder->backend_count > 1 || self->slot != STREAM_MAIN
				   ? process.unmask_ticks
				   : 0;

	/* This comes first, since making a new packet is part of the pause. */
	if (!reserve(tx, stream_of(self, tx), DRAFT_HEADER_MAX_BYTES + sizeof(uint64_t)))
		return;

	uint64_t end_ticks = clock_ticks() + to_come;

	tx->ticks = MAX(end_ticks, tx->ticks);

	uint64_t ticks = tx->ticks - begin_ticks;

	records_write(self, tx,
		      ticks <= UINT16_MAX ? RECORD_OF(RECORD_SHORT_PAUSE, (uint16_t){ ticks })
					  : RECORD_OF(RECORD_PAUSE, ticks));
}
