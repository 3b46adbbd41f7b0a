/*
 * Trace Event JSON: one complete ("X") event for each call, written when the call ends.
 *
 * Viewers nest slices by comparing ts + dur in floating point, and drop or misplace those that
 * touch. So events of one thread that fall in the same nanosecond are set a nanosecond apart. That
 * also makes every call longer than its callees: keeping the longest keeps their callers.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/units.h"
#include "converters/model/plain_records.h"
#include "converters/writers/calls/call_status.h"
#include "converters/writers/calls/call_writer.h"
#include "converters/writers/calls/heap_counter.h"
#include "converters/writers/calls/longest_slices.h"
#include "converters/writers/calls/timeline_lanes.h"

/* What all events of one site share, as JSON. It ends inside "args". */
struct site_members {
	char *text;
	size_t size;
};

struct timeline {
	struct call_writer writer;
	struct lanes lanes;
	struct heap_counter heap;
	struct longest_slices longest; /* its limit is 0 if all are written */
	struct site_members *sites;
	size_t site_capacity;
	uint64_t calls;
	uint64_t instants;
	bool out_of_memory;
	struct json json;
	struct json scratch;
	char caption[CALL_CAPTION_BYTES];
};

static void run_out_of_memory(struct timeline *timeline)
{
	timeline->out_of_memory = timeline->writer.consumer.stop = true;
}

static void write_site(struct json *json, const struct site *site)
{
	const struct function *function = site->function;

	json_text(json, "name", function->name);
	if (*function->groups)
		json_text(json, "cat", function->groups);
	if (function->flags & FUNCTION_HIGHLIGHT)
		json_text(json, "cname", "yellow");
	json_begin_object(json, "args");
	json_text(json, "file", function->file);
	json_unsigned(json, "line", function->line);
	if (*site->file && strcmp(site->file, function->file) != 0)
		json_text(json, "call_file", site->file);
	if (*site->file)
		json_unsigned(json, "call_line", site->line);
	if (function->flags & FUNCTION_HIGHLIGHT)
		json_bool(json, "highlight", true);
}

static bool prepare_site(struct timeline *timeline, const struct site *site)
{
	if (site->index >= timeline->site_capacity) {
		size_t capacity = 2 * (size_t)site->index + 64;
		struct site_members *sites =
			reallocarray(timeline->sites, capacity, sizeof(*sites));

		if (!sites)
			return false;
		while (timeline->site_capacity < capacity)
			sites[timeline->site_capacity++] = (struct site_members){ 0 };
		timeline->sites = sites;
	}

	struct site_members *members = &timeline->sites[site->index];
	FILE *memory = open_memstream(&members->text, &members->size);

	if (!memory)
		return false;
	json_open(&timeline->scratch, memory);
	write_site(&timeline->scratch, site);

	int cause = json_close(&timeline->scratch);

	if (fclose(memory) != 0 || cause || !members->text)
		return false;
	members->size--; /* the newline */
	return true;
}

#define PUT_LITERAL(at, text) ((char *)memcpy(at, text, sizeof(text) - 1) + sizeof(text) - 1)

/* By hand, as member by member it would take most of an export's time. Leaves the event open. */
static void begin_slice(struct json *json, const struct slice *slice)
{
	enum {
		MOST_BYTES = 128
	};
	const struct lane *lane = slice->thread->data;

	json_line(json);

	char *at = PUT_LITERAL(json_reserve(json, MOST_BYTES), "{\"ph\":\"X\",");

	memcpy(at, lane->members, sizeof(lane->members));
	at = units_put_thousandths(PUT_LITERAL(at + lane->members_size, ",\"ts\":"),
				   slice->begin_ns);
	json_commit(json, units_put_thousandths(PUT_LITERAL(at, ",\"dur\":"), slice->duration_ns));
}

static void write_slice(struct timeline *timeline, const struct slice *slice)
{
	struct json *json = &timeline->json;
	uint32_t site = slice->site->index;

	if ((site >= timeline->site_capacity || !timeline->sites[site].text) &&
	    !prepare_site(timeline, slice->site)) {
		run_out_of_memory(timeline);
		return;
	}
	begin_slice(json, slice);
	json_verbatim(json, timeline->sites[site].text, timeline->sites[site].size);
	if (slice->caption)
		json_text(json, "caption", slice->caption);
	if (slice->figures)
		call_values_json(json, slice->figures);
	if (slice->flags)
		call_status_json(json, slice->flags);
	json_end_object(json);
	json_end_object(json);
	if (json->failure)
		timeline->writer.consumer.stop = true;
}

static void begin_thread(struct consumer *consumer, struct thread *thread)
{
	struct timeline *timeline = (struct timeline *)consumer;

	if (!thread->data && !(thread->data = lanes_add(&timeline->lanes, thread)))
		run_out_of_memory(timeline);
}

static uint64_t claim_time(struct lane *lane, uint64_t time_ns)
{
	if (time_ns < lane->free_ns)
		time_ns = lane->free_ns;
	lane->free_ns = time_ns + 1;
	return time_ns;
}

static inline void enter(struct consumer *consumer, struct thread *thread, struct call *call)
{
	if (!((struct timeline *)consumer)->out_of_memory)
		call->data.number = claim_time(thread->data, call->begin_ns);
}

static void take_slice(struct timeline *timeline, const struct thread *thread,
		       const struct call *call, uint64_t duration_ns)
{
	struct call_values figures;
	struct slice slice = {
		.begin_ns = call->data.number,
		.duration_ns = duration_ns,
		.site = call->site,
		.thread = thread,
		.flags = call->flags,
	};

	if ((call->flags & CALL_CAPTIONED) && call_caption(call, timeline->caption))
		slice.caption = timeline->caption;
	if (call->flags & CALL_MEASURED) {
		figures = call_values_of(call);
		slice.figures = &figures;
	}
	if (!timeline->longest.limit)
		write_slice(timeline, &slice);
	else if (!longest_slices_add(&timeline->longest, &slice))
		run_out_of_memory(timeline);
}

static inline void leave(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct timeline *timeline = (struct timeline *)consumer;

	if (timeline->out_of_memory)
		return;

	uint64_t duration_ns = claim_time(thread->data, call->end_ns) - call->data.number;

	timeline->calls++;
	if (duration_ns > timeline->longest.bar_ns)
		take_slice(timeline, thread, call, duration_ns);
}

static void take_plain(struct consumer *consumer, struct plain_records *records)
{
	plain_records_take(records, consumer, enter, leave);
}

static void charge(struct consumer *consumer, struct thread *thread, enum measure measure,
		   int64_t amount, uint64_t time_ns)
{
	struct timeline *timeline = (struct timeline *)consumer;

	if (measure == MEASURE_NET && !timeline->out_of_memory &&
	    !heap_counter_add(&timeline->heap,
			      &(struct heap_change){ thread->data, time_ns, amount }))
		run_out_of_memory(timeline);
}

/* Leaves "args" and the event open. `scope` is "t" for the thread or "g" for all. */
static void begin_instant(struct json *json, const struct lane *lane, const char *scope,
			  uint64_t time_ns, const char *name)
{
	json_line(json);
	json_begin_object(json, NULL);
	json_text(json, "ph", "i");
	json_text(json, "s", scope);
	json_verbatim(json, lane->members, lane->members_size);
	json_thousandths(json, "ts", time_ns);
	json_text(json, "name", name);
	json_begin_object(json, "args");
}

static void take_instant(struct consumer *consumer, struct thread *thread,
			 const struct instant *instant)
{
	struct timeline *timeline = (struct timeline *)consumer;
	struct json *json = &timeline->json;

	if (timeline->out_of_memory || (!instant->pause_ns && timeline->longest.limit &&
					timeline->instants++ >= timeline->longest.limit))
		return;
	begin_instant(json, thread->data, "t", claim_time(thread->data, instant->time_ns),
		      instant->name);
	if (instant->pause_ns)
		json_unsigned(json, "paused_ns", instant->pause_ns);
	for (uint32_t i = 0; i < instant->field_count; i++)
		json_text(json, instant->fields[i].name, instant->fields[i].value);
	json_end_object(json);
	json_end_object(json);
}

static void warn_of_omissions(const struct timeline *timeline, struct run *run)
{
	const struct longest_slices *longest = &timeline->longest;

	if (longest->bar_ns)
		run_warn(run,
			 "the timeline has the longest %s of %s calls; those left out took at most "
			 "%s each (--max-calls 0 keeps all; --range and --inside choose a part)",
			 units_count(longest->count).text, units_count(timeline->calls).text,
			 units_duration(longest->bar_ns).text);
	if (timeline->instants > longest->limit)
		run_warn(run,
			 "the timeline has the first %s of %s other events (--max-calls 0 keeps "
			 "all)",
			 units_count(longest->limit).text, units_count(timeline->instants).text);
}

static int finish(struct call_writer *writer, struct run *run)
{
	struct timeline *timeline = (struct timeline *)writer;
	struct longest_slices *longest = &timeline->longest;
	struct json *json = &timeline->json;

	longest_slices_trim(longest);
	for (size_t i = 0; i < longest->count && !writer->consumer.stop; i++)
		write_slice(timeline, &longest->slices[i]);
	if (timeline->out_of_memory || json->failure)
		return json->failure ? json->failure : ENOMEM;
	heap_counter_write(&timeline->heap, json);
	warn_of_omissions(timeline, run);

	const char *label = !run->complete    ? "incomplete trace"
			    : longest->bar_ns ? "longest calls only"
					      : run->filter_note;

	lanes_write_names(&timeline->lanes, json, label, run->shows_arguments);
	/* Not every viewer shows labels or "otherData". */
	if ((!run->complete || run->filter_note) && timeline->lanes.first) {
		begin_instant(json, timeline->lanes.first, "g", timeline->lanes.first->free_ns,
			      run->complete ? run->filter_note : label);
		call_status_json_run(json, run);
		json_end_object(json);
		json_end_object(json);
	}
	json_end_array(json);
	json_line(json);
	json_text(json, "displayTimeUnit", "ns");
	json_begin_object(json, "otherData");
	json_text(json, "version", "ctrace " CTRACE_VERSION);
	json_unsigned(json, "calls_left_out",
		      longest->limit ? timeline->calls - longest->count : 0);
	call_status_json_run(json, run);
	json_end_object(json);
	json_end_object(json);
	return json_close(json);
}

static void free_timeline(struct call_writer *writer)
{
	struct timeline *timeline = (struct timeline *)writer;

	for (size_t i = 0; i < timeline->site_capacity; i++)
		free(timeline->sites[i].text);
	free(timeline->sites);
	longest_slices_clear(&timeline->longest);
	heap_counter_clear(&timeline->heap);
	lanes_clear(&timeline->lanes);
	free(timeline);
}

struct call_writer *timeline_new(FILE *out, uint64_t max_calls)
{
	struct timeline *timeline = calloc(1, sizeof(*timeline));

	if (!timeline)
		return NULL;
	timeline->writer = (struct call_writer){
		.consumer = { .begin_thread = begin_thread,
			      .enter = enter,
			      .leave = leave,
			      .instant = take_instant,
			      .pause = take_instant,
			      .charge = charge,
			      .take_plain = take_plain },
		.finish = finish,
		.free = free_timeline,
	};
	timeline->longest.limit = max_calls;
	json_open(&timeline->json, out);
	json_begin_object(&timeline->json, NULL);
	json_begin_array(&timeline->json, "traceEvents");
	return &timeline->writer;
}
