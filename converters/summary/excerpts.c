#include "converters/summary/excerpts.h"

#include <sys/param.h>

#include "converters/summary/allocate.h"

/* The slow calls, and the calls that may prove slow, which have not ended by `settled_ns`. */
struct unsettled {
	uint64_t settled_ns;
	uint64_t *begins_ns; /* in order */
	uint32_t count;
};

/* Consumes `part`. Its open calls are known to have lasted until `until_ns`. */
static void write_excerpt(struct record_list *out, struct excerpt header, struct call_log *part,
			  uint64_t until_ns)
{
	size_t start = out->size;

	header.stream = part->stream;
	header.tid = part->tid;
	header.from_ns = UINT64_MAX;
	for (uint32_t i = 0; i < part->count; i++) {
		struct logged_call *call = &part->calls[i];

		if (call->flags & LOGGED_OPEN) {
			call->elapsed_ns = until_ns - MIN(call->begin_ns, until_ns);
			call->total_ns = call->elapsed_ns;
			call->amounts = NULL;
		}
		header.from_ns = MIN(header.from_ns, call->begin_ns + call->elapsed_ns);
	}
	record_list_add_bytes(out, &header, sizeof header);
	call_log_transfer(&(struct transfer){ .out = out }, part);
	header.bytes = out->size - start + sizeof(struct excerpt_end);
	memcpy(out->bytes + start, &header, sizeof header);

	struct excerpt_end end = { summary_checksum(out->bytes + start, out->size - start),
				   header.bytes };

	record_list_add_bytes(out, &end, sizeof end);
	call_log_clear(part);
}

void excerpt_call(struct record_list *out, struct summary_key key, const struct call_log *log,
		  uint32_t at, enum excerpt_kind kind)
{
	const struct logged_call *call = &log->calls[at];
	struct call_log part = call_log_part(log, call->parent, at, log->count);

	/* Only this copy is marked, since one in another excerpt may lack its callees. */
	part.calls[call->depth].flags |= kind == EXCERPT_ORDINARY ? CALL_ORDINARY : CALL_SLOW;
	write_excerpt(out,
		      (struct excerpt){ .pid = key.pid,
					.image = key.image,
					.slow_ns = MAX(call->total_ns, 1),
					.kind = kind,
					.calls = 1 },
		      &part, logged_end_ns(call));
}

static bool is_from_serial(const struct logged_call *call, const void *serial)
{
	return call->serial >= *(const uint64_t *)serial;
}

/* The last open calls may yet prove short, and take their events with them. */
static bool may_yet_go(const struct call_log *log, const struct logged_call *last)
{
	const struct logged_call *caller =
		last->parent == NO_CALL ? NULL : &log->calls[last->parent];

	return last->flags & LOGGED_OPEN ||
	       (last->flags & LOGGED_EVENT && caller && caller->flags & LOGGED_OPEN &&
		last->begin_ns - caller->begin_ns < caller->grain_ns);
}

void excerpt_ended_calls(struct record_list *out, struct summary_key key, struct call_log *log)
{
	struct excerpt header = { .pid = key.pid, .image = key.image, .kind = EXCERPT_LONG };
	uint32_t end = log->count;

	while (end && may_yet_go(log, &log->calls[end - 1]))
		end--;
	if (!end)
		return;

	struct call_log part = call_log_part(log, NO_CALL, 0, end);
	uint64_t next_serial = log->calls[end - 1].serial + 1;

	for (uint32_t i = 0; i < end; i++)
		header.calls += !(log->calls[i].flags & (LOGGED_OPEN | LOGGED_EVENT));
	write_excerpt(out, header, &part, logged_end_ns(&log->calls[end - 1]));
	call_log_sift(log, 0, false, is_from_serial, &next_serial);
}

static void finish_slow_call(struct kept *kept, const struct slow_call *slow)
{
	const struct excerpt *own = excerpt_at(slow->excerpt.bytes, slow->excerpt.size);

	if (!own)
		return;

	struct excerpt header = *own;

	header.kind = EXCERPT_MEANWHILE;
	header.calls = 0;
	record_list_add_bytes(&kept->finished, own, own->bytes);
	for (uint32_t i = 0; i < kept->log_count; i++) {
		const struct call_log *log = &kept->logs[i];

		if (log->tid == own->tid)
			continue;

		struct call_log part = call_log_during(log, slow->begin_ns, slow->end_ns);

		call_log_thin(&part, 0, (slow->end_ns - slow->begin_ns) / MEANWHILE_DIVISOR, false);
		if (part.count)
			write_excerpt(&kept->finished, header, &part, slow->end_ns);
		else
			call_log_clear(&part);
	}
}

static int compare_times(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static void add_begin(struct unsettled *unsettled, uint64_t begin_ns)
{
	*(uint64_t *)must_append(&unsettled->begins_ns, &unsettled->count, sizeof begin_ns) =
		begin_ns;
}

static void add_watched(struct unsettled *unsettled, const struct call_log *log)
{
	for (uint32_t at = log->innermost; at != NO_CALL; at = log->calls[at].parent)
		if (log->calls[at].flags & LOGGED_WATCHED)
			add_begin(unsettled, log->calls[at].begin_ns);
}

/* Of the unsettled calls that it was beside, the last to begin wants the finest detail. */
static bool may_be_wanted(const struct logged_call *call, const void *context)
{
	const struct unsettled *unsettled = context;
	uint64_t end_ns = logged_end_ns(call);
	uint32_t after = 0;

	if (end_ns >= unsettled->settled_ns ||
	    (call->flags & LOGGED_EXTENSION && call->site == EXTENSION_LOCK && call->depth))
		return true;
	for (uint32_t high = unsettled->count; after < high;) {
		uint32_t middle = after + (high - after) / 2;

		if (unsettled->begins_ns[middle] <= end_ns)
			after = middle + 1;
		else
			high = middle;
	}
	return after &&
	       (call->flags & (LOGGED_EXTENSION | LOGGED_RELEASES) ||
		call->total_ns >= (unsettled->settled_ns - unsettled->begins_ns[after - 1]) /
					  MEANWHILE_DIVISOR);
}

struct trimming {
	const struct unsettled *unsettled;
	uint64_t watched_serial; /* of the outermost open call that may prove slow */
};

static bool stays(const struct logged_call *call, const void *context)
{
	const struct trimming *trimming = context;

	return call->serial >= trimming->watched_serial || may_be_wanted(call, trimming->unsettled);
}

static void trim(struct call_log *log, const struct unsettled *unsettled)
{
	struct trimming trimming = { unsettled, UINT64_MAX };

	for (uint32_t at = log->innermost; at != NO_CALL; at = log->calls[at].parent)
		if (log->calls[at].flags & LOGGED_WATCHED)
			trimming.watched_serial = log->calls[at].serial;
	call_log_sift(log, 0, true, stays, &trimming);
}

static int compare_slowest_first(const void *left, const void *right)
{
	return compare_times(&((const struct slow_call *)right)->total_ns,
			     &((const struct slow_call *)left)->total_ns);
}

static void finish_settled(struct kept *kept, uint64_t settled_ns, uint64_t most_bytes)
{
	uint64_t waiting_bytes = 0;
	uint32_t left = 0;

	if (kept->waiting_count)
		qsort(kept->waiting, kept->waiting_count, sizeof *kept->waiting,
		      compare_slowest_first);
	for (uint32_t i = 0; i < kept->waiting_count; i++) {
		struct slow_call slow = kept->waiting[i];

		if (kept->finished.size + waiting_bytes >= most_bytes) {
			kept_note_dropped(kept, slow.total_ns);
		} else if (slow.end_ns <= settled_ns) {
			finish_slow_call(kept, &slow);
		} else {
			kept->waiting[left++] = slow;
			waiting_bytes += slow.excerpt.size;
			continue;
		}
		free(slow.excerpt.bytes);
	}
	kept->waiting_count = left;
}

void excerpts_settle(struct kept *kept, uint64_t settled_ns, uint64_t most_bytes)
{
	struct unsettled unsettled = { .settled_ns = settled_ns };

	finish_settled(kept, settled_ns, most_bytes);
	for (uint32_t i = 0; i < kept->waiting_count; i++)
		add_begin(&unsettled, kept->waiting[i].begin_ns);
	for (uint32_t i = 0; i < kept->log_count; i++)
		add_watched(&unsettled, &kept->logs[i]);
	if (unsettled.count)
		qsort(unsettled.begins_ns, unsettled.count, sizeof(uint64_t), compare_times);
	for (uint32_t i = 0; i < kept->log_count; i++)
		trim(&kept->logs[i], &unsettled);
	free(unsettled.begins_ns);
}

const struct excerpt *excerpt_at(const uint8_t *bytes, size_t size)
{
	const size_t least_bytes = sizeof(struct excerpt) + sizeof(struct excerpt_end);
	const struct excerpt *excerpt = (const struct excerpt *)bytes;

	return size >= least_bytes && excerpt->bytes >= least_bytes && excerpt->bytes <= size
		       ? excerpt
		       : NULL;
}

bool excerpt_read(const struct excerpt *excerpt, struct call_log *log)
{
	const uint8_t *bytes = (const uint8_t *)excerpt;
	struct transfer transfer = { .at = bytes + sizeof *excerpt,
				     .end = bytes + excerpt->bytes - sizeof(struct excerpt_end) };

	*log = call_log_new(excerpt->stream, excerpt->tid);
	if (((const struct excerpt_end *)transfer.end)->checksum !=
	    summary_checksum(bytes, transfer.end - bytes))
		return false;
	call_log_transfer(&transfer, log);
	return !transfer.is_damaged && transfer.at == transfer.end;
}
