/*
 * Writes a timeline as Trace Event JSON, with one complete ("X") event for each slice.
 *
 * Viewers nest slices by comparing their times in floating point, and drop or misplace slices that
 * touch. So events of one thread that fall in the same nanosecond are moved a nanosecond apart.
 * That also makes every call longer than its callees, so a kept call's callers are kept too.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"
#include "converters/writers/calls/call_status.h"
#include "converters/writers/calls/flows.h"
#include "converters/writers/calls/slices.h"

/* The JSON members that a site's events share, and the "}}" that ends "args" and the event. */
struct site_members {
	char *text;
	size_t size;
};

struct timeline {
	struct slices slices;
	struct flows flows;
	struct site_members *sites; /* by site_number() */
	size_t site_count;
	const struct thread *thread; /* of the latest event */
	char ids[48];                /* that thread's "pid":1,"tid":2 */
	size_t ids_size;
	struct json json;
	struct json scratch;
	char member[sizeof "\"value\":" + CAPTION_TEXT_BYTES];
};

/* The site of the folded calls has the index UINT32_MAX, and so becomes 0. */
static uint32_t site_number(const struct site *site)
{
	return site->index + 1;
}

/* Closes "args" and the event. */
static void end_event(struct json *json)
{
	json_end_object(json);
	json_end_object(json);
}

static void write_site(struct json *json, const struct site *site)
{
	const struct function *function = site->function;

	json_text(json, "name", function->label);
	if (*function->groups)
		json_text(json, "cat", function->groups);
	if (function->flags & FUNCTION_HIGHLIGHT)
		json_text(json, "cname", "yellow");
	json_begin_object(json, "args");
	json_text(json, "file", function->file);
	json_unsigned(json, "line", function->line);
	call_status_json_kind(json, function);
	if (*site->file && strcmp(site->file, function->file) != 0)
		json_text(json, "call_file", site->file);
	if (*site->file)
		json_unsigned(json, "call_line", site->line);
	if (function->flags & FUNCTION_HIGHLIGHT)
		json_bool(json, "highlight", true);
	end_event(json);
}

static bool prepare_site(struct timeline *timeline, const struct site *site)
{
	while (timeline->site_count <= site_number(site)) {
		if (!array_make_room(&timeline->sites, timeline->site_count,
				     sizeof(*timeline->sites)))
			return false;
		timeline->sites[timeline->site_count++] = (struct site_members){ 0 };
	}

	struct site_members *members = &timeline->sites[site_number(site)];
	FILE *memory = open_memstream(&members->text, &members->size);

	if (!memory)
		return false;
	json_open(&timeline->scratch, memory);
	write_site(&timeline->scratch, site);

	int cause = json_close(&timeline->scratch);

	if (fclose(memory) != 0 || cause || !members->text)
		return false;
	members->size--; /* drops the newline */
	return true;
}

#define PUT_LITERAL(at, text) ((char *)memcpy(at, text, sizeof(text) - 1) + sizeof(text) - 1)

static inline void select_thread(struct timeline *timeline, const struct thread *thread)
{
	if (timeline->thread == thread)
		return;

	char *at = units_put_integer(PUT_LITERAL(timeline->ids, "\"pid\":"),
				     lane_of(thread)->group->shown_pid);

	timeline->ids_size =
		units_put_integer(PUT_LITERAL(at, ",\"tid\":"), thread->tid) - timeline->ids;
	timeline->thread = thread;
}

/* Leaves the event open. Writing these members one by one would take most of an export's time. */
static void begin_slice(struct timeline *timeline, const struct kept_call *slice)
{
	enum {
		MOST_BYTES = 128
	};
	struct json *json = &timeline->json;

	select_thread(timeline, slice->thread);
	json_line(json);

	char *at = PUT_LITERAL(json_reserve(json, MOST_BYTES), "{\"ph\":\"X\",");

	memcpy(at, timeline->ids, sizeof(timeline->ids));
	at = units_put_thousandths(PUT_LITERAL(at + timeline->ids_size, ",\"ts\":"),
				   slice->begin_ns);
	json_commit(json, units_put_thousandths(PUT_LITERAL(at, ",\"dur\":"), slice->duration_ns));
}

static void write_slice(struct slices *slices, const struct kept_call *slice)
{
	struct timeline *timeline = (struct timeline *)slices;
	struct json *json = &timeline->json;
	uint32_t site = site_number(slice->site);

	if ((site >= timeline->site_count || !timeline->sites[site].text) &&
	    !prepare_site(timeline, slice->site)) {
		slices_run_out_of_memory(slices);
		return;
	}
	begin_slice(timeline, slice);
	json_verbatim(json, timeline->sites[site].text,
		      timeline->sites[site].size - (slice->flags ? strlen("}}") : 0));
	if (slice->flags) {
		if (slice->caption)
			json_text(json, "caption", slice->caption);
		call_values_json(json, slice->values);
		call_status_json(json, slice->flags);
		end_event(json);
	}
	if (json->failure)
		slices->writer.consumer.stop = true;
}

/*
 * Begins an event without a duration, and leaves its "args" open. An instant's `scope` is "t" for
 * its thread or "g" for all threads. A counter has none.
 */
static struct json *begin_point(struct timeline *timeline, const struct thread *thread,
				const char *scope, uint64_t time_ns, const char *name)
{
	struct json *json = &timeline->json;

	select_thread(timeline, thread);
	json_line(json);
	json_begin_object(json, NULL);
	json_text(json, "ph", scope ? "i" : "C");
	if (scope)
		json_text(json, "s", scope);
	json_verbatim(json, timeline->ids, timeline->ids_size);
	json_thousandths(json, "ts", time_ns);
	json_text(json, "name", name);
	json_begin_object(json, "args");
	return json;
}

static void write_instant(struct slices *slices, const struct thread *thread,
			  const struct instant *instant)
{
	struct json *json = begin_point((struct timeline *)slices, thread, "t", instant->time_ns,
					instant->name);

	if (instant->pause_ns)
		json_unsigned(json, "paused_ns", instant->pause_ns);
	for (uint32_t i = 0; i < instant->field_count; i++)
		json_text(json, instant->fields[i].name, instant->fields[i].value);
	end_event(json);
}

static void write_heap_size(struct slices *slices, const struct thread *thread, uint64_t time_ns,
			    int64_t bytes)
{
	struct json *json = begin_point((struct timeline *)slices, thread, NULL, time_ns, "heap");

	json_signed(json, "bytes", bytes);
	end_event(json);
}

static void write_counter(struct slices *slices, const struct thread *thread, uint64_t time_ns,
			  const struct event *counter)
{
	struct timeline *timeline = (struct timeline *)slices;
	struct json *json = begin_point(timeline, thread, NULL, time_ns, counter->name);

	json_verbatim(json, timeline->member,
		      snprintf(timeline->member, sizeof timeline->member, "\"value\":%s",
			       counter->value));
	end_event(json);
}

/* An arrow would lead to an instant at its own time, so the step takes a second nanosecond. */
static void hold_flow_step(struct slices *slices, const struct thread *thread, uint64_t time_ns,
			   const struct event *flow)
{
	if (!flows_add(&((struct timeline *)slices)->flows, thread,
		       slices_place_event(slices, thread, time_ns), flow))
		slices_run_out_of_memory(slices);
}

/* The instant shows the id, and a request that has only one step. */
static void write_flow_step(struct timeline *timeline, const struct flow_step *step)
{
	char name[sizeof "flow " + sizeof step->id];

	snprintf(name, sizeof name, "flow %s", step->id);

	struct json *json = begin_point(timeline, step->thread, "t", step->time_ns - 1, name);

	end_event(json);
	if (step->is_first && step->is_last)
		return;
	json_line(json);
	json_begin_object(json, NULL);
	json_text(json, "ph", step->is_first ? "s" : step->is_last ? "f" : "t");
	json_text(json, "bp", "e");
	json_verbatim(json, timeline->ids, timeline->ids_size);
	json_thousandths(json, "ts", step->time_ns);
	json_text(json, "name", name);
	json_text(json, "cat", "flow");
	json_unsigned(json, "id", step->flow);
	json_end_object(json);
}

static void write_metadata(struct json *json, const char *event, uint32_t pid, uint32_t tid,
			   const char *key, const char *value)
{
	json_line(json);
	json_begin_object(json, NULL);
	json_text(json, "ph", "M");
	json_unsigned(json, "pid", pid);
	json_unsigned(json, "tid", tid);
	json_unsigned(json, "ts", 0);
	json_text(json, "cat", "__metadata");
	json_text(json, "name", event);
	json_begin_object(json, "args");
	json_text(json, key, value);
	end_event(json);
}

static void write_names(struct json *json, const struct lanes *lanes, bool with_arguments)
{
	char buffer[LANE_GROUP_NAME_BYTES];

	for (const struct lane_group *group = lanes->first_group; group; group = group->next)
		write_metadata(json, "process_name", group->shown_pid, 0, "name",
			       lane_group_name(lanes, group, with_arguments, buffer));
	for (const struct lane *lane = lanes->first; lane; lane = lane->next)
		if (lane_name(lane))
			write_metadata(json, "thread_name", lane->group->shown_pid,
				       lane->thread->tid, "name", lane_name(lane));
}

/* One end of a bar that Perfetto draws beside the process's threads. */
static void write_bar_end(struct json *json, const char *phase, uint32_t pid, uint64_t time_ns,
			  const char *name)
{
	json_line(json);
	json_begin_object(json, NULL);
	json_text(json, "ph", phase);
	json_unsigned(json, "pid", pid);
	json_unsigned(json, "tid", pid);
	json_thousandths(json, "ts", time_ns);
	json_text(json, "name", name);
	json_text(json, "cat", "notice");
	json_begin_object(json, "id2");
	json_text(json, "local", name);
	json_end_object(json);
	json_begin_object(json, "args");
	end_event(json);
}

/* Viewers hide "otherData". They differ in whether a label, a bar or an instant is in view. */
static void write_notice(struct timeline *timeline, const struct run *run, const char *notice)
{
	const struct slices *slices = &timeline->slices;
	const struct thread *thread = slices->lanes.first->thread;
	struct json *json = &timeline->json;

	begin_point(timeline, thread, "g", slices_place_event(&timeline->slices, thread, 0),
		    notice);
	call_status_json_run(json, run);
	end_event(json);
	for (const struct lane_group *group = slices->lanes.first_group; group;
	     group = group->next) {
		write_metadata(json, "process_labels", group->shown_pid, 0, "labels", notice);
		write_bar_end(json, "b", group->shown_pid, slices->first_ns, notice);
		write_bar_end(json, "e", group->shown_pid, slices->last_ns, notice);
	}
}

static int finish(struct call_writer *writer, struct run *run)
{
	struct timeline *timeline = (struct timeline *)writer;
	struct slices *slices = &timeline->slices;
	struct json *json = &timeline->json;

	slices_finish(slices, run);
	if (slices->out_of_memory || json->failure)
		return json->failure ? json->failure : ENOMEM;
	flows_finish(&timeline->flows);
	for (size_t i = 0; i < timeline->flows.count; i++)
		write_flow_step(timeline, &timeline->flows.steps[i]);
	write_names(json, &slices->lanes, run->shows_arguments);
	for (const char **notice = slices->notices; *notice && slices->lanes.first; notice++)
		write_notice(timeline, run, *notice);
	json_end_array(json);
	json_line(json);
	json_text(json, "displayTimeUnit", "ns");
	json_begin_object(json, "otherData");
	json_text(json, "version", "ctrace " CTRACE_VERSION);
	json_unsigned(json, "calls_left_out", slices_left_out(slices));
	if (slices->folded_calls)
		json_unsigned(json, "calls_folded", slices->folded_calls);
	if (run->counted_calls) {
		json_text(json, "times", call_status_times(run));
		json_unsigned(json, "counted_calls", run->counted_calls);
	}
	call_status_json_run(json, run);
	json_end_object(json);
	json_end_object(json);
	return json_close(json);
}

static void free_timeline(struct call_writer *writer)
{
	struct timeline *timeline = (struct timeline *)writer;

	for (size_t i = 0; i < timeline->site_count; i++)
		free(timeline->sites[i].text);
	free(timeline->sites);
	free(timeline->flows.steps);
	slices_clear(&timeline->slices);
	free(timeline);
}

struct call_writer *timeline_new(FILE *out, uint64_t max_calls)
{
	static const struct slice_output output = { .slice = write_slice,
						    .instant = write_instant,
						    .heap_size = write_heap_size,
						    .counter = write_counter,
						    .flow_step = hold_flow_step,
						    .spacing_ns = 1 };
	struct timeline *timeline = calloc(1, sizeof(*timeline));

	if (!timeline)
		return NULL;
	slices_init(&timeline->slices, &output, max_calls);
	timeline->slices.writer.finish = finish;
	timeline->slices.writer.free = free_timeline;
	json_open(&timeline->json, out);
	json_begin_object(&timeline->json, NULL);
	json_begin_array(&timeline->json, "traceEvents");
	return &timeline->slices.writer;
}
