#include "converters/streams/seam.h"

#include "converters/sharing/sharing.h"
#include "converters/streams/tracker.h"

/* Hands the duration over as a sum of no calls and no time, under its true callers. */
static bool pass_duration(struct seam *seam, uint32_t depth, uint64_t total_ns)
{
	struct histogram duration = { 0 };
	bool has_room = true;

	histogram_add(&duration, total_ns);
	for (uint32_t at = 0; has_room && at <= depth; at++) {
		struct tracker_entry entry = { seam->open[at].site,
					       CALL_SUMMED | (at == depth ? CALL_SPREAD : 0),
					       .durations = &duration };

		has_room = tracker_enter(seam->tracker, &entry, 0) == 0;
	}
	tracker_leave_all(seam->tracker, CALL_INFERRED, 0);
	histogram_clear(&duration);
	return has_room;
}

static bool end_calls(struct seam *seam, const struct thread_part *part)
{
	bool has_room = true;

	for (uint32_t depth = part->spanning_count; depth < seam->open_count; depth++) {
		const struct call_part *first = &seam->open[depth], *last = &part->ended[depth];

		if (last->site && !(first->flags & CALL_RESUMED) && !(last->flags & CALL_SUSPENDED))
			has_room &= pass_duration(seam, depth, first->total_ns + last->total_ns);
	}
	return has_room;
}

static void carry_calls(struct seam *seam, const struct thread_part *part)
{
	for (uint32_t depth = 0; depth < part->cut_count; depth++) {
		struct call_part call = part->cut[depth];

		call.site = call.site->merged_into;
		if (depth < part->spanning_count && depth < seam->open_count) {
			call.total_ns += seam->open[depth].total_ns;
			call.flags = seam->open[depth].flags;
		}
		seam->open[depth] = call;
	}
	seam->open_count = part->cut_count;
}

void seam_join(struct seam *seam, struct thread_part *part, struct run *run,
	       struct consumer *consumer)
{
	struct thread *thread = part->thread ? part->thread->merged_into : NULL;

	if (!thread)
		return;
	if (!seam->tracker)
		seam->tracker = tracker_new(run, thread, consumer, thread->end_ns);
	if (!seam->tracker || !end_calls(seam, part))
		run_lose(run, "out of memory: some calls are missing");
	else if (part->sharing)
		tracker_take_sharing(seam->tracker, part->sharing);
	carry_calls(seam, part);
	sharing_free(part->sharing);
}

void seam_finish(struct seam *seam)
{
	if (seam->tracker)
		tracker_finish(seam->tracker, 0);
}
