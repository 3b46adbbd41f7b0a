#include "converters/writers/perfetto/track_table.h"

#include <stdarg.h>

#include "converters/writers/numbering.h"

void track_table_init(struct track_table *tracks, struct packets *packets)
{
	*tracks = (struct track_table){ packets, text_numbers_new() };
}

void track_table_clear(struct track_table *tracks)
{
	g_hash_table_unref(tracks->numbers);
}

/* Returns whether the track is new. */
G_GNUC_PRINTF(3, 4)
static bool find_track(struct track_table *tracks, uint64_t *track, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	g_autofree char *key = g_strdup_vprintf(format, arguments);

	va_end(arguments);

	uint32_t number;
	bool is_new = number_text(tracks->numbers, key, &number);

	*track = number + 1; /* 0 means none */
	return is_new;
}

/* With a `name`, it describes the track again, and `labels` is a list that ends with NULL. */
static uint64_t process_track(struct track_table *tracks, const struct lane_group *group,
			      const char *name, const char *const *labels)
{
	GString *bytes = tracks->packets->bytes;
	uint64_t track;

	if (!find_track(tracks, &track, "process %u", group->shown_pid) && !name)
		return track;
	packets_begin_track(tracks->packets, track);

	size_t process = proto_begin(bytes, TRACK_PROCESS);

	proto_number(bytes, OWNER_PID, group->shown_pid);
	if (name)
		proto_text(bytes, OWNER_PROCESS_NAME, name);
	for (; name && *labels; labels++)
		proto_text(bytes, OWNER_PROCESS_LABEL, *labels);
	proto_end(bytes, process);
	packets_end(tracks->packets);
	return track;
}

/* Likewise. A thread keeps its track through exec, or Perfetto would take it for a new one. */
static uint64_t thread_track(struct track_table *tracks, const struct lane *lane, const char *name)
{
	GString *bytes = tracks->packets->bytes;
	uint32_t pid = lane->group->shown_pid;
	uint64_t track;

	if (!find_track(tracks, &track, "thread %u %u", pid, lane->thread->tid) && !name)
		return track;
	process_track(tracks, lane->group, NULL, NULL);
	packets_begin_track(tracks->packets, track);

	size_t thread = proto_begin(bytes, TRACK_THREAD);

	proto_number(bytes, OWNER_PID, pid);
	proto_number(bytes, OWNER_TID, lane->thread->tid);
	if (name)
		proto_text(bytes, OWNER_THREAD_NAME, name);
	proto_end(bytes, thread);
	packets_end(tracks->packets);
	return track;
}

uint64_t track_of_calls(struct track_table *tracks, const struct lane *lane)
{
	return thread_track(tracks, lane, NULL);
}

static void begin_child(struct track_table *tracks, uint64_t track, uint64_t parent,
			const char *name)
{
	packets_begin_track(tracks->packets, track);
	proto_number(tracks->packets->bytes, TRACK_PARENT_UUID, parent);
	proto_text(tracks->packets->bytes, TRACK_NAME, name);
}

uint64_t track_of_states(struct track_table *tracks, const struct lane *lane)
{
	uint64_t track;

	if (find_track(tracks, &track, "states %u %u", lane->group->shown_pid, lane->thread->tid)) {
		g_autofree char *name = g_strdup_printf("state of %u", lane->thread->tid);

		begin_child(tracks, track, track_of_calls(tracks, lane), name);
		packets_end(tracks->packets);
	}
	return track;
}

static uint64_t counter_track(struct track_table *tracks, const struct lane_group *group,
			      const char *name, unsigned unit)
{
	GString *bytes = tracks->packets->bytes;
	uint64_t track;

	if (!find_track(tracks, &track, "counter %u %u %s", group->shown_pid, unit, name))
		return track;
	begin_child(tracks, track, process_track(tracks, group, NULL, NULL), name);

	size_t counter = proto_begin(bytes, TRACK_COUNTER);

	proto_number(bytes, COUNTER_FIELD_UNIT, unit);
	proto_end(bytes, counter);
	packets_end(tracks->packets);
	return track;
}

uint64_t track_of_heap(struct track_table *tracks, const struct lane_group *group)
{
	return counter_track(tracks, group, "heap", UNIT_BYTES);
}

uint64_t track_of_counter(struct track_table *tracks, const struct lane_group *group,
			  const char *name)
{
	return counter_track(tracks, group, name, UNIT_UNSPECIFIED);
}

uint64_t track_of_notice(struct track_table *tracks, const struct lane_group *group,
			 const char *notice)
{
	uint64_t track;

	if (find_track(tracks, &track, "notice %u %s", group->shown_pid, notice)) {
		begin_child(tracks, track, process_track(tracks, group, NULL, NULL), notice);
		packets_end(tracks->packets);
	}
	return track;
}

void track_table_write_names(struct track_table *tracks, const struct lanes *lanes,
			     bool with_arguments, const char *const *labels)
{
	char buffer[LANE_GROUP_NAME_BYTES];

	for (const struct lane_group *group = lanes->first_group; group; group = group->next)
		process_track(tracks, group, lane_group_name(lanes, group, with_arguments, buffer),
			      labels);
	for (const struct lane *lane = lanes->first; lane; lane = lane->next)
		thread_track(tracks, lane, lane_name(lane));
}
