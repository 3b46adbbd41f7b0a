#include "runtime/backends/backends.h"
#include "runtime/backends/file_backend.h"
#include "runtime/backends/records.h"
#include "runtime/calls/context_cache.h"
#include "runtime/calls/filter.h"

/* A block's owner is the address of its path's leak counter, with the process's `forks` above. */
enum {
	OWNER_FORKS_SHIFT = 48
};

static bool is_running(const struct recorder *recorder)
{
	return recorder->summary.paths && recorder->streams[STREAM_MAIN].packet;
}

/* Leak counters are atomic, since any thread may free a block. */
static inline void add_blocks(const struct summary_change *change, struct summary_path *path,
			      uintptr_t forks)
{
	struct heap_block *block;

	if ((block = change->allocated)) {
		summary_add(&path->allocated_bytes, block->record.bytes);
		__atomic_fetch_add(&path->leaked_bytes, block->record.bytes, __ATOMIC_RELAXED);
		block->owner = (uintptr_t)&path->leaked_bytes | forks;
	} else if ((block = change->freed)) {
		uintptr_t counter = block->owner ^ forks;

		summary_add(&path->freed_bytes, block->record.bytes);
		if (block->owner && !(counter >> OWNER_FORKS_SHIFT))
			__atomic_fetch_sub((uint64_t *)counter, block->record.bytes,
					   __ATOMIC_RELAXED);
	}
}

static inline void apply_change(struct transaction *tx)
{
	const struct summary_change *change = &tx->summary_change;
	struct summary_path *paths = tx->recorder->summary.paths;

	if (change->counted_path)
		summary_add(&paths[change->counted_path].calls, 1);
	if (change->instructions)
		summary_add(&paths[change->charged_path].instructions, change->instructions);
	add_blocks(change, &paths[change->charged_path],
		   (uintptr_t)tx->recorder->image.forks << OWNER_FORKS_SHIFT);
	if (tx->is_masked)
		tx->summary_change = (struct summary_change){ 0 };
}

static void committed(struct transaction *tx)
{
	const struct recorder *recorder = tx->recorder;

	if (!recorder->summary.paths)
		return;
	apply_change(tx);
	summary_set_running(&recorder->summary,
			    is_running(recorder) ? call_path(shadow_top(tx)) : 0);
}

static enum trace_loss file_begun(struct recorder *recorder)
{
	return context_cache_begin(&recorder->contexts)
		       ? summary_begin(&recorder->summary,
				       recorder->streams[STREAM_MAIN].packet->stream)
		       : LOSS_NO_MEMORY;
}

/* A summary has no call sites, so it defines the function alone. */
static void define(const struct backend *self, struct transaction *tx, struct cached_site *site)
{
	if (tx->recorder->sites.defined[STREAM_MAIN].functions == SUMMARY_MAX_FUNCTIONS) {
		transaction_give_up(tx, LOSS_FORMAT_LIMIT);
		return;
	}
	site->function_id = records_define_function(self, tx, site);
	site->numbers[STREAM_MAIN].is_defined = true;
	site->fast_record = FORM_ENTRY;
}

static void open_call(const struct backend *self, struct transaction *tx,
		      enum trace_record_type type, struct open_call *call, const uint64_t *words)
{
	struct summary *summary = &tx->recorder->summary;
	const struct cached_site *site = call->site;
	uint32_t parent = call_path(call);
	enum trace_loss loss;

	(void)words;
	if (!site->numbers[STREAM_MAIN].is_defined && is_running(tx->recorder) &&
	    transaction_needs_mask(tx))
		define(self, tx, (struct cached_site *)site);
	if (tx->refused || !is_running(tx->recorder))
		return;

	uint32_t path = summary_find_anywhere(summary, parent, site->function_id);

	if (!path && transaction_needs_mask(tx) &&
	    (loss = summary_extend(summary, parent, site->function_id, &path)))
		transaction_give_up(tx, loss);
	if (tx->refused)
		return;
	if (opens_new_call(type, site))
		tx->summary_change.counted_path = path;
	if (tx->is_masked)
		apply_change(tx);
	call_set_path(call, summary_time_path(summary, path));
}

/* Only the running path changes, which committed() sets. */
static void close_call(const struct backend *self, struct transaction *tx,
		       enum trace_record_type type)
{
	(void)self;
	(void)tx;
	(void)type;
}

static void write_record(const struct backend *self, struct transaction *tx,
			 const struct record_draft *record)
{
	struct summary_change *change = &tx->summary_change;
	bool watches_heap = process.modes & MODE_MEMORY;

	if (!is_running(tx->recorder))
		return;
	change->charged_path = call_path(shadow_top(tx));
	switch (record->type) {
	case RECORD_INSTRUCTIONS:
		change->instructions += *(const uint32_t *)record->fields;
		break;
	/* These fields are the first member of a heap_block. */
	case RECORD_ALLOCATE:
		change->allocated = watches_heap ? (void *)record->fields : NULL;
		break;
	case RECORD_FREE:
		change->freed = watches_heap ? (void *)record->fields : NULL;
		break;
	default:
		records_write(self, tx, record);
	}
	if (tx->is_masked)
		apply_change(tx);
}

const struct backend summary_backend = {
	.update = file_backend_update,
	.open = open_call,
	.close = close_call,
	.write = write_record,
	.file_begun = file_begun,
	.committed = committed,
};
