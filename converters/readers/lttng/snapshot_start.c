#include "converters/readers/lttng/snapshot_start.h"

#include <glib.h>

enum {
	MAX_HELD = 1 << 16
};

struct snapshot_start {
	struct lttng_thread *thread;
	struct event_faults *faults;
	GArray *held; /* struct named_event; see named_event_keep() */
	uint64_t lossy_until_ns;
	guint boundary;      /* the index of the thread's first own `counts_sent` */
	unsigned boundaries; /* how many of those there are */
	bool has_counts;
	bool is_whole; /* the thread had counted nothing when its events begin */
};

struct snapshot_start *snapshot_start_new(struct lttng_thread *thread, struct event_faults *faults)
{
	struct snapshot_start *start = g_new(struct snapshot_start, 1);

	*start = (struct snapshot_start){
		thread, faults, .held = g_array_new(FALSE, FALSE, sizeof(struct named_event))
	};
	return start;
}

bool snapshot_start_hold(struct snapshot_start *start, struct named_event event,
			 uint64_t lossy_until_ns)
{
	if (event.kind == NAMED_COUNTS_SENT && event.counts_sent.by_thread && !start->boundaries++)
		start->boundary = start->held->len;
	start->has_counts |= event.kind == NAMED_COUNT;
	start->lossy_until_ns = lossy_until_ns;
	named_event_keep(&event);
	g_array_append_val(start->held, event);
	return start->boundaries < 2 && start->held->len < MAX_HELD;
}

bool snapshot_start_restate(struct snapshot_start *start)
{
	start->is_whole = !start->boundaries;
	return !start->is_whole;
}

void snapshot_start_finish(struct snapshot_start *start)
{
	/* If too little would be left, the latest calls matter more. */
	guint first = start->boundaries > 1 ? start->boundary : 0;

	start->faults->has_earlier_counts |=
		start->has_counts && start->boundaries < 2 && !start->is_whole;
	for (guint i = 0; i < start->held->len; i++) {
		const struct named_event *event =
			&g_array_index(start->held, struct named_event, i);

		if (i >= first)
			lttng_thread_take(start->thread, *event, start->lossy_until_ns);
		named_event_release(event);
	}
	g_array_unref(start->held);
	g_free(start);
}
