#include "runtime/backends/backends.h"
#include "runtime/backends/records.h"
#include "runtime/session/packet.h"
#include "runtime/store/collection.h"

static void begin(const struct backend *self, struct transaction *tx)
{
	struct recorder *recorder = tx->recorder;
	struct stream *stream = stream_of(self, tx);

	/* Where nothing else records, the probes were off, so the shadow stack is out of date. */
	if (self->slot == STREAM_MAIN)
		tx->depth = 0;
	for (uint32_t depth = 1; depth <= tx->depth; depth++)
		recorder->shadow_stack[depth].flags |= CALL_PREDATES;
	sites_undefine_all(&recorder->sites, self->slot);
	stream->storage = &collection_storage;
	/* No output of the C API shows the host or the arguments. */
	records_process(stream, &recorder->image, tx->ticks, "", "");
	records_mode(stream, &(struct trace_mode){ stream->modes, TRACE_NO_STREAM, 0 }, tx->ticks,
		     "");
	records_thread(self, tx);
	transaction_replay(tx, self);
}

static bool update(const struct backend *self, struct transaction *tx)
{
	struct stream *stream = stream_of(self, tx);
	/* Acquire: an earlier collection has copied this stream's buffer by now. */
	uint32_t collection = __atomic_load_n(&wipe_on_fork.collection, __ATOMIC_ACQUIRE);

	if (stream->memory.collection != collection) {
		stream_abandon(stream);
		stream->memory.collection = collection;
	}
	if (collection && !stream->packet && !stream->stopped) {
		stream->has_thread = false;
		begin(self, tx);
	} else if (collection && stream->packet && !stream->has_thread) {
		stream_next_packet(stream, 0, tx->ticks);
	}
	records_thread(self, tx);
	return stream->packet;
}

static void open_call(const struct backend *self, struct transaction *tx,
		      enum trace_record_type type, struct open_call *call, const uint64_t *words)
{
	struct stream *stream = stream_of(self, tx);

	/* The profile leaves these out, but their exits need a match. */
	if (call->flags & CALL_PREDATES || call->site->function->flags & CTRACE_FUNCTION_LIBRARY) {
		if (type != RECORD_REENTRY)
			records_write(self, tx,
				      RECORD_OF(RECORD_RESUME, (uint32_t){ TRACE_OMITTED_SITE }));
		return;
	}
	records_open(self, tx, type, call, words);
	/* A resumed call is an entry of the profile too, so it counts against the limit. */
	if (type == RECORD_RESUME && stream->packet)
		stream_publish(stream, stream->content_bytes, stream->calls + 1);
}

static void rename_thread(const struct backend *self, const struct recorder *renamed,
			  const char name[16])
{
	collection_rename_thread(&renamed->streams[self->slot], name);
}

#define COLLECTION_BACKEND(its_slot)                                                               \
	[its_slot] = { .update = update,                                                           \
		       .open = open_call,                                                          \
		       .close = records_close,                                                     \
		       .write = records_write,                                                     \
		       .pause = records_pause,                                                     \
		       .rename = rename_thread,                                                    \
		       .slot = (its_slot) }

const struct backend collection_backends[] = { COLLECTION_BACKEND(STREAM_MAIN),
					       COLLECTION_BACKEND(STREAM_SECOND) };
