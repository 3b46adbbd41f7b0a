#include "converters/writers/perfetto/perfetto.h"

#include <errno.h>

#include "converters/writers/calls/call_status.h"
#include "converters/writers/calls/flows.h"
#include "converters/writers/calls/slices.h"
#include "converters/writers/perfetto/track_table.h"

/* Perfetto 47 needs 2 GB for so many, and a browser gives it 2 to 4. */
enum {
	MANY_SLICES = 10000000
};

struct perfetto {
	struct slices slices; /* a sliced thread's data is its sequence, or NULL */
	struct packets packets;
	struct track_table tracks;
	uint64_t slice_count; /* Perfetto holds an instant as a slice too */
};

/* Returns the thread's sequence. */
static struct sequence *begin_event(struct perfetto *perfetto, const struct thread *thread,
				    uint64_t time_ns, enum event_type type)
{
	struct sliced_thread *state = sliced(thread);

	if (!state->data)
		state->data = sequence_new(&perfetto->packets,
					   track_of_calls(&perfetto->tracks, state->lane));
	perfetto->slice_count += type != TYPE_END;
	packets_begin_event(&perfetto->packets, state->data, time_ns, type);
	return state->data;
}

/* A second place would cost bytes in every call, so the call site goes with the function's name. */
static void intern_site(struct packets *packets, const struct site *site, uint32_t iid)
{
	const struct function *function = site->function;
	GString *interned = packets->interned;
	g_autofree char *called = *site->file
					  ? g_strdup_printf("%s, called at %s:%u", function->label,
							    site->file, site->line)
					  : g_strdup(function->label);
	size_t source = packets_begin_entry(packets, INTERNED_SOURCE, iid, function->file);

	proto_text(interned, ENTRY_FUNCTION, called);
	proto_number(interned, ENTRY_LINE, function->line);
	proto_end(interned, source);
	proto_end(interned,
		  packets_begin_entry(packets, INTERNED_EVENT_NAME, iid, function->label));
	if (*function->groups)
		proto_end(interned,
			  packets_begin_entry(packets, INTERNED_CATEGORY, iid, function->groups));
}

static void write_begin(struct slices *slices, const struct thread *thread, const struct site *site,
			uint64_t time_ns)
{
	struct perfetto *perfetto = (struct perfetto *)slices;
	struct packets *packets = &perfetto->packets;
	struct sequence *sequence = begin_event(perfetto, thread, time_ns, TYPE_BEGIN);
	const struct function *function = site->function;
	uint32_t iid;

	if (sequence_intern(sequence, site, &iid))
		intern_site(packets, site, iid);
	proto_number(packets->bytes, EVENT_NAME_IID, iid);
	proto_number(packets->bytes, EVENT_SOURCE_IID, iid);
	if (*function->groups)
		proto_number(packets->bytes, EVENT_CATEGORY_IID, iid);
	if (function->flags & FUNCTION_LIBRARY)
		packets_add_flag(packets, sequence, "library");
	if (function->flags & FUNCTION_REGION)
		packets_add_flag(packets, sequence, "region");
	if (function->flags & FUNCTION_HIGHLIGHT)
		packets_add_flag(packets, sequence, "highlight");
	packets_end(packets);
}

/* Perfetto adds the arguments of an end to its slice, so the caption is the final one. */
static void write_end(struct slices *slices, const struct kept_call *slice)
{
	struct perfetto *perfetto = (struct perfetto *)slices;
	struct packets *packets = &perfetto->packets;
	struct sequence *sequence = begin_event(perfetto, slice->thread,
						slice->begin_ns + slice->duration_ns, TYPE_END);
	unsigned position = 0;

	if (slice->caption)
		packets_add_text(packets, sequence, "caption", slice->caption);
	for (int at = FIRST_CHARGED_MEASURE; slice->values && at < MEASURE_COUNT; at++)
		if (slice->values->of[at])
			packets_add_number(packets, sequence, measure_specs[at].key,
					   slice->values->of[at]);
	for (const char *key; (key = call_status_next_key(slice->flags, &position));)
		packets_add_flag(packets, sequence, key);
	packets_end(packets);
}

static void write_instant(struct slices *slices, const struct thread *thread,
			  const struct instant *instant)
{
	struct perfetto *perfetto = (struct perfetto *)slices;
	struct packets *packets = &perfetto->packets;
	struct sequence *sequence = begin_event(perfetto, thread, instant->time_ns, TYPE_INSTANT);

	proto_text(packets->bytes, EVENT_NAME, instant->name);
	if (instant->pause_ns)
		packets_add_number(packets, sequence, "paused_ns", (int64_t)instant->pause_ns);
	for (uint32_t i = 0; i < instant->field_count; i++)
		packets_add_text(packets, NULL, instant->fields[i].name, instant->fields[i].value);
	packets_end(packets);
}

/* A 64-bit hash, since a table of the requests would grow with the trace. */
static uint64_t flow_number(const struct thread *thread, const struct event *flow)
{
	g_autofree char *request = g_strdup_printf("%u %s", flow_scope(thread, flow), flow->value);
	g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, request, -1);

	digest[2 * sizeof(uint64_t)] = 0;
	return g_ascii_strtoull(digest, NULL, 16);
}

/* Perfetto joins the instants that share a number, in order of time. */
static void write_flow_step(struct slices *slices, const struct thread *thread, uint64_t time_ns,
			    const struct event *flow)
{
	struct perfetto *perfetto = (struct perfetto *)slices;
	g_autofree char *name = g_strconcat("flow ", flow->value, NULL);

	begin_event(perfetto, thread, time_ns, TYPE_INSTANT);
	proto_text(perfetto->packets.bytes, EVENT_NAME, name);
	proto_fixed64(perfetto->packets.bytes, EVENT_FLOW_ID, flow_number(thread, flow));
	packets_end(&perfetto->packets);
}

static void write_value(struct packets *packets, uint64_t track, uint64_t time_ns, double value)
{
	packets_begin_shared_event(packets, track, time_ns, TYPE_COUNTER);
	proto_double(packets->bytes, EVENT_COUNTER_VALUE, value);
	packets_end(packets);
}

static void write_heap_size(struct slices *slices, const struct thread *thread, uint64_t time_ns,
			    int64_t bytes)
{
	struct perfetto *perfetto = (struct perfetto *)slices;

	write_value(&perfetto->packets, track_of_heap(&perfetto->tracks, lane_of(thread)->group),
		    time_ns, (double)bytes);
}

static void write_counter(struct slices *slices, const struct thread *thread, uint64_t time_ns,
			  const struct event *counter)
{
	struct perfetto *perfetto = (struct perfetto *)slices;

	write_value(&perfetto->packets,
		    track_of_counter(&perfetto->tracks, lane_of(thread)->group, counter->name),
		    time_ns, g_ascii_strtod(counter->value, NULL));
}

/* Leaves the end open, for arguments. */
static void begin_span(struct packets *packets, uint64_t track, const char *name, uint64_t begin_ns,
		       uint64_t end_ns)
{
	packets_begin_shared_event(packets, track, begin_ns, TYPE_BEGIN);
	proto_text(packets->bytes, EVENT_NAME, name);
	packets_end(packets);
	packets_begin_shared_event(packets, track, end_ns, TYPE_END);
}

static void write_state(struct consumer *consumer, struct thread *thread,
			const struct state_span *span)
{
	static const char *const names[STATE_COUNT] = { [STATE_RUNNING] = "running",
							[STATE_BLOCKED] = "blocked",
							[STATE_PREEMPTED] = "preempted" };
	struct perfetto *perfetto = (struct perfetto *)consumer;

	if (perfetto->slices.out_of_memory)
		return;
	begin_span(&perfetto->packets, track_of_states(&perfetto->tracks, lane_of(thread)),
		   names[span->state], span->begin_ns, span->end_ns);
	packets_end(&perfetto->packets);
}

static void close_sequence(struct sliced_thread *state)
{
	if (state && state->data)
		sequence_free(g_steal_pointer(&state->data));
}

static void end_thread(struct consumer *consumer, struct thread *thread)
{
	(void)consumer;
	close_sequence(sliced(thread));
}

/* It lies beside a process's calls and spans them all, so that it is in view at any zoom. */
static void write_notice(struct perfetto *perfetto, const struct run *run,
			 const struct lane_group *group, const char *notice)
{
	struct packets *packets = &perfetto->packets;

	begin_span(packets, track_of_notice(&perfetto->tracks, group, notice), notice,
		   perfetto->slices.first_ns, perfetto->slices.last_ns);
	for (uint32_t i = 0; i < run->warning_count; i++) {
		g_autofree char *name = g_strdup_printf("warning %u", i + 1);

		packets_add_text(packets, NULL, name, run->warnings[i]);
	}
	packets_end(packets);
}

static int finish(struct call_writer *writer, struct run *run)
{
	struct perfetto *perfetto = (struct perfetto *)writer;
	struct slices *slices = &perfetto->slices;

	slices_finish(slices, run);
	if (slices->out_of_memory)
		return ENOMEM;
	track_table_write_names(&perfetto->tracks, &slices->lanes, run->shows_arguments,
				slices->notices);
	for (const char **notice = slices->notices; *notice; notice++)
		for (const struct lane_group *group = slices->lanes.first_group; group;
		     group = group->next)
			write_notice(perfetto, run, group, *notice);
	if (perfetto->slice_count > MANY_SLICES)
		run_warn(run,
			 "the timeline has %s calls and instants, which may be too many for "
			 "Perfetto in a browser (--min-duration, --range and --inside choose "
			 "fewer)",
			 units_count(perfetto->slice_count).text);
	packets_flush(&perfetto->packets);
	return writer->consumer.stop ? EIO : 0;
}

static void free_perfetto(struct call_writer *writer)
{
	struct perfetto *perfetto = (struct perfetto *)writer;

	for (size_t i = 0; i < perfetto->slices.thread_count; i++)
		close_sequence(perfetto->slices.threads[i]);
	track_table_clear(&perfetto->tracks);
	packets_clear(&perfetto->packets);
	slices_clear(&perfetto->slices);
	g_free(perfetto);
}

struct call_writer *perfetto_new(FILE *out)
{
	static const struct slice_output output = { .begin = write_begin,
						    .slice = write_end,
						    .instant = write_instant,
						    .heap_size = write_heap_size,
						    .counter = write_counter,
						    .flow_step = write_flow_step };
	struct perfetto *perfetto = g_new0(struct perfetto, 1);
	struct call_writer *writer = &perfetto->slices.writer;

	slices_init(&perfetto->slices, &output, 0);
	writer->consumer.state = write_state;
	writer->consumer.end_thread = end_thread;
	writer->finish = finish;
	writer->free = free_perfetto;
	packets_init(&perfetto->packets, out, &writer->consumer.stop);
	track_table_init(&perfetto->tracks, &perfetto->packets);
	return writer;
}
