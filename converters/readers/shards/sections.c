#include "converters/readers/shards/sections.h"

#include <glib.h>
#include <unistd.h>

#include "common/format/counter_format.h"
#include "converters/streams/thread_part.h"
#include "converters/summary/preamble.h"

enum {
	BYTES_PER_DEFINITION_BYTE = 16, /* each section decodes all earlier definitions again */
	MOST_REFUSALS = 32,
	/* No site has this number. A caption must stay with the whole of its call. */
	CAPTIONED = TRACE_MAX_SITES
};

_Static_assert(FORM_ENTRY == 1 && FORM_EXIT == 2 && FORM_SHORT == 3, "forms are taken bit by bit");

struct cutter {
	struct preamble_state preamble;
	uint32_t depth;
	uint32_t sites[MAX_CUT_DEPTH + 1]; /* the last element takes all deeper calls */
	struct record last;                /* of the packet, if it was read whole */
};

static uint32_t *site_at(struct cutter *cutter, uint32_t depth)
{
	return &cutter->sites[MIN(depth, MAX_CUT_DEPTH)];
}

/*
 * Moves past short entries and exits, which are two 16-bit words and one. It visits every word, so
 * that no load waits for the one before, and no branch depends on the form.
 */
static void skip_entries_and_exits(struct cutter *cutter, struct record_cursor *cursor)
{
	struct record_cursor moving = *cursor;
	uint32_t depth = cutter->depth, is_site = 0;

	for (struct short_record record; short_record_peek(&moving, &record);
	     moving.at += sizeof(uint16_t)) {
		uint32_t form = record.form & (is_site - 1);
		uint32_t is_entry = form & FORM_ENTRY, is_exit = form >> 1;

		if (!(is_site | (is_entry ^ is_exit)))
			break;
		*site_at(cutter, depth) = short_entry_site(record); /* only a push keeps it */
		depth += is_entry - is_exit;
		is_site = is_entry;
	}
	cutter->depth = depth;
	cursor->at = moving.at + is_site * sizeof(uint16_t);
}

/* Moves past the records that most of a stream consists of. The cursor's time falls behind. */
static void skip_calls(struct cutter *cutter, struct record_cursor *cursor)
{
	struct short_record record;
	uint16_t unused;

	for (;;) {
		skip_entries_and_exits(cutter, cursor);
		if (!short_record_peek(cursor, &record))
			return;
		if (short_record_take(cursor, record, RECORD_COUNTED_CALL,
				      site_at(cutter, cutter->depth), sizeof(uint32_t)))
			cutter->depth++;
		else if (!short_record_take(cursor, record, RECORD_WORK, &unused, sizeof unused) &&
			 !short_record_take(cursor, record, RECORD_SHORT_PAUSE, &unused,
					    sizeof unused))
			return;
	}
}

/* Returns false if the stream cannot be cut after this record, or any later one. */
static bool observe(struct cutter *cutter, const struct record *record)
{
	const struct record *thread = &cutter->preamble.thread;

	if (record->layout->effect == EFFECT_PUSH)
		*site_at(cutter, cutter->depth++) = MIN(record->number, CAPTIONED);
	cutter->depth -= record->layout->effect == EFFECT_POP;
	if (record->type == RECORD_CAPTION ||
	    (record->type == RECORD_EXTENSION && record->extension.kind == EXTENSION_CAPTION))
		*site_at(cutter, cutter->depth - 1) = CAPTIONED;
	if (record->layout->effect == EFFECT_POP_ALL ||
	    (record->type == RECORD_THREAD && thread->type && record->number != thread->number) ||
	    (record->type == RECORD_COUNTER && record->counter.counter >= MAX_COUNTERS) ||
	    (record->type == RECORD_COUNT && record->count.counter >= MAX_COUNTERS))
		return false;
	preamble_observe(&cutter->preamble, record);
	return true;
}

/* Only a packet that is read whole gives the time of its last record. */
static bool skim_packet(struct cutter *cutter, const struct stream_reader *stream, bool whole)
{
	const uint8_t *records = (const uint8_t *)(stream->packet + 1);
	struct record_cursor cursor = { records, records + stream->record_bytes,
					stream->packet->begin_ticks };

	cutter->last.type = 0;
	while (cursor.at < cursor.end) {
		if (record_read(&cursor, &cutter->last) || !observe(cutter, &cutter->last))
			return false;
		if (!whole)
			skip_calls(cutter, &cursor);
	}
	return true;
}

/* After any other record than these, the tracker has something pending. */
static bool can_cut(const struct cutter *cutter)
{
	if ((cutter->last.type != RECORD_EXIT && cutter->last.type != RECORD_ENTRY) ||
	    !cutter->preamble.thread.type || cutter->depth > MAX_CUT_DEPTH)
		return false;
	for (uint32_t depth = 0; depth < cutter->depth; depth++)
		if (cutter->sites[depth] >= CAPTIONED)
			return false;
	return true;
}

static struct record_list write_preamble(const struct cutter *cutter)
{
	struct record_list list = preamble_write(&cutter->preamble, cutter->last.ticks);

	for (uint32_t depth = 0; depth < cutter->depth; depth++)
		record_list_add(
			&list,
			&(struct record){ .type = RECORD_RESUME, .number = cutter->sites[depth] },
			cutter->last.ticks);
	return list;
}

void sections_cut(struct stream_reader *stream, uint64_t least_bytes,
		  void (*take)(void *context, struct section section), void *context)
{
	g_autofree struct cutter *cutter = g_new0(struct cutter, 1);
	uint64_t stream_bytes = lseek(stream->descriptor, 0, SEEK_END);
	struct section section = { 0 };

	for (int refusals = 0; refusals < MOST_REFUSALS && stream_next(stream);) {
		uint64_t end = stream->offset + stream->packet->packet_bits / 8;
		bool is_due = end - section.offset >= least_bytes &&
			      end - section.offset >=
				      cutter->preamble.definitions.size * BYTES_PER_DEFINITION_BYTE;

		if (stream->has_fault || stream->packet->state != PACKET_CONTINUED ||
		    !skim_packet(cutter, stream, is_due))
			break;
		refusals += is_due;
		if (!is_due || !can_cut(cutter))
			continue;
		section.end_offset = end;
		take(context, section);
		section = (struct section){ write_preamble(cutter), end, stream->sequence, 0 };
		refusals = 0;
		/* The last section needs no skimming. */
		if (end + least_bytes + least_bytes / 2 > stream_bytes)
			break;
	}
	take(context, section);
	preamble_clear(&cutter->preamble);
}
