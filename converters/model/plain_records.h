/*
 * The decoder's fast path. A plain record is a short entry or exit that needs only a push or a pop,
 * and nearly all records are plain. The loop is inline so that a consumer can compile its own
 * callbacks into a copy of it: see consumer.take_plain.
 */
#ifndef CTRACE_PLAIN_RECORDS_H
#define CTRACE_PLAIN_RECORDS_H

#include "common/format/record.h"
#include "converters/model/tracker_inline.h"

enum {
	SCALE_PLACES = 48
};

/*
 * Converts ticks to the time since the trace's origin, by a multiplication instead of a division.
 */
struct time_scale {
	uint64_t base_ticks;
	int64_t base_ns;
	uint64_t ns_per_tick; /* with SCALE_PLACES binary places */
};

static inline int64_t scaled_ns(const struct time_scale *scale, uint64_t ticks)
{
	unsigned __int128 elapsed = ticks - scale->base_ticks;

	return scale->base_ns + (uint64_t)(elapsed * scale->ns_per_tick >> SCALE_PLACES);
}

struct plain_records {
	struct record_cursor cursor;
	struct time_scale scale;
	struct tracker *tracker;
	const struct site **sites; /* NULL where an entry needs more than tracker_push() */
	uint32_t site_count;
};

typedef void call_callback(struct consumer *self, struct thread *thread, struct call *call);

/* Stops at the first record that is not plain, or not valid. */
__attribute__((always_inline)) static inline void plain_records_take(struct plain_records *records,
								     struct consumer *consumer,
								     call_callback *enter,
								     call_callback *leave)
{
	const struct plain_records given = *records;
	struct tracker *tracker = given.tracker;
	struct tracker_position position = tracker->position;
	struct record_cursor cursor = given.cursor;

	for (struct short_record record; short_record_peek(&cursor, &record);) {
		uint32_t number = short_entry_site(record);

		if (record.form == FORM_ENTRY && number < given.site_count && given.sites[number] &&
		    position.innermost != tracker->last) {
			const struct site *site = given.sites[number];

			short_record_skip(&cursor, record);
			tracker_advance(&position, scaled_ns(&given.scale, cursor.ticks),
					tracker->caller_cost, tracker->callee_cost);
			position.calls++;

			struct call *call = tracker_push(&position, site, 0);

			if (enter)
				enter(consumer, tracker->thread, call);
		} else if (record.form == FORM_EXIT && tracker_ends_plainly(&position)) {
			short_record_skip(&cursor, record);
			tracker_advance(&position, scaled_ns(&given.scale, cursor.ticks),
					tracker->callee_cost, tracker->caller_cost);

			struct call *call = tracker_pop(&position);

			if (leave)
				leave(consumer, tracker->thread, call);
		} else {
			break;
		}
	}
	tracker->position = position;
	records->cursor = cursor;
}

#endif
