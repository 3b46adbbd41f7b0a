#include "helpers/writer/writer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/format/clock.h"
#include "helpers/sampler/sampler.h"
#include "helpers/writer/channels.h"
#include "helpers/writer/forwarding.h"
#include "helpers/writer/listing.h"
#include "helpers/writer/segment.h"
#include "helpers/writer/stretches.h"
#include "runtime/session/observer.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"
#include "runtime/sys/proc.h"

enum {
	ROUND_NS = 10000000,
	HURRIED_ROUND_NS = 500000,
	SETTLING_NS = 100000, /* for the probes that are under way as a stretch ends */
	WAKING_UNITS = 256,   /* a backlog that wakes the writer early */
};

#define NO_CONTROL UINT32_MAX

struct writer {
	enum writer_kind kind;
	int starter; /* its pid */
	int64_t starter_start_time;
	struct output output;
	struct listing listing;
	struct stretches stretches;
	struct processes processes;
	struct watched_channel *channels;
	uint32_t control; /* while calls are recorded; or NO_CONTROL */
	uint32_t used_units;
	bool is_unwanted; /* by LTTng, which pauses the recording beside its stretches */
	bool can_be_woken;
	bool is_hurried;
	bool is_crowded; /* so the dead must be found at once */
};

static void set_state(struct writer *writer, enum buffers_state state)
{
	const struct buffers *buffers = &writer->output.buffers;

	buffers_set_state(buffers, state);
	writer->control = state == BUFFERS_RECORDING ? buffers->header->control : NO_CONTROL;
	sampler_wake();
}

static int read_arguments(struct writer *writer, const char *numbers, const char *options,
			  struct error *error)
{
	struct writer_entry *entry = &writer->listing.entry;
	int kind;

	// NOLINTNEXTLINE(cert-err34-c): observer_join_writer() wrote these numbers
	if (sscanf(numbers, "%d %d %" SCNu64 " %" SCNu64, &kind, &writer->starter,
		   &entry->buffers.bytes, &entry->options_hash) != 4)
		return error_set(error, 0,
				 "the writer's arguments are wrong; install ctrace again");
	writer->kind = kind;
	writer->starter_start_time = proc_stat_of(writer->starter).start_time;
	writer->output.settings = SETTINGS_DEFAULT;
	return settings_parse(&writer->output.settings, options, error);
}

static int make_tables(struct writer *writer, struct error *error)
{
	const struct output *output = &writer->output;
	uint32_t pid_namespace = kernel_pid_namespace();

	writer->listing.entry.pid_namespace = writer->kind == WRITER_OF_PROGRAM ? pid_namespace : 0;
	writer->processes.pid_namespace =
		pid_namespace == output->status->pid_namespace ? 0 : pid_namespace;
	writer->processes.all = calloc(output->buffers.count, sizeof *writer->processes.all);
	writer->channels = calloc(output->buffers.count, sizeof *writer->channels);
	return writer->processes.all && writer->channels
		       ? 0
		       : error_set(error, ENOMEM, "cannot start the writer");
}

struct writer *writer_open(const char *folder, const char *numbers, const char *options,
			   struct error *error)
{
	static struct writer writer;
	struct output *output = &writer.output;

	if (chdir(folder)) {
		error_set(error, errno, "cannot write into %s", folder);
		return NULL;
	}
	if (read_arguments(&writer, numbers, options, error) || output_open(output, error) ||
	    listing_open(&writer.listing, output, error) ||
	    segment_create(output, &writer.listing.entry.buffers, error) ||
	    make_tables(&writer, error))
		return NULL;
	clock_join(output->status);
	forwarding_read_clocks(output);
	output->buffers.header->clock_offsets = clock_host_offsets();
	output->buffers.header->waking_unit = WAKING_UNITS;
	stretches_begin(&writer.stretches, output, writer.listing.is_only_writer);
	writer.can_be_woken = forwarding_accept_wakeups(output);
	writer.is_unwanted = forwarding_is_unwanted(output);
	set_state(&writer, writer.stretches.state == WRITER_RECORDS && !writer.is_unwanted
				   ? BUFFERS_RECORDING
				   : BUFFERS_PAUSED);
	writer.listing.entry.state = writer.stretches.state;
	writer.listing.entry.is_busy = true;
	if (listing_save(&writer.listing))
		return &writer;
	error_set(error, errno, "cannot write into %s", folder);
	return NULL;
}

static bool has_starter(const struct writer *writer)
{
	struct proc_stat stat = proc_stat_of(writer->starter);

	return !proc_has_ended(&stat) && stat.start_time == writer->starter_start_time;
}

static bool is_detached(const struct writer *writer)
{
	return writer->kind == WRITER_OF_ATTACH && writer->stretches.state == WRITER_DONE;
}

/* Returns the order for this round's channels. */
static struct drain_order follow_stretches(struct writer *writer, bool is_flush)
{
	if (writer->kind == WRITER_OF_ATTACH && !has_starter(writer))
		stretches_end(&writer->stretches, &writer->output);

	bool was_unwanted = writer->is_unwanted;

	writer->is_unwanted = forwarding_is_unwanted(&writer->output);

	bool records =
		stretches_update(&writer->stretches, &writer->output) && !writer->is_unwanted;
	struct drain_order order = { is_flush ? DRAIN_COUNTERS_TOO : DRAIN_RECORDS, writer->control,
				     clock_checked_ticks() };

	/* A session's readers take events in order of time, and a thread may be quiet for long. */
	if (records && writer->control == NO_CONTROL)
		writer->output.buffers.header->resumed_ticks =
			was_unwanted ? RESUMED_AT_NEXT_PROBE : order.ticks;
	if (records != (writer->control != NO_CONTROL) || is_detached(writer))
		set_state(writer, records               ? BUFFERS_RECORDING
				  : is_detached(writer) ? BUFFERS_ABSENT
							: BUFFERS_PAUSED);
	if (records) {
		order.control = writer->control;
	} else if (order.control != NO_CONTROL) {
		order.goal = DRAIN_END_STRETCH;
		kernel_sleep(SETTLING_NS);
	}
	return order;
}

/* Sets where a backlog wakes the writer, and calls back the threads that have found no room. */
static void look_at_room(struct writer *writer)
{
	const struct buffers *buffers = &writer->output.buffers;
	struct buffers_header *header = buffers->header;
	uint32_t used = 0;

	for (uint32_t unit = 1; unit < buffers->count; unit++)
		used += buffers->owners[unit] != 0;
	writer->is_crowded = used > buffers->count / 2 && used > writer->used_units;
	writer->used_units = used;
	header->waking_unit = used + MIN(WAKING_UNITS, buffers->count / 4);
	if (header->is_exhausted && used < buffers->count - buffers->count / 8) {
		header->is_exhausted = false;
		__atomic_fetch_add(&header->epoch, BUFFERS_ONE_EPOCH, __ATOMIC_SEQ_CST);
	}
}

static void answer(uint32_t *word, uint32_t ticket)
{
	if (__atomic_exchange_n(word, ticket, __ATOMIC_RELEASE) != ticket)
		kernel_wake_all(word);
}

static void run_round(struct writer *writer, bool has_users)
{
	struct output *output = &writer->output;
	struct buffers_header *header = output->buffers.header;
	struct writer_entry *entry = &writer->listing.entry;
	uint32_t asked = __atomic_load_n(&header->asked, __ATOMIC_SEQ_CST);
	uint32_t flushes = __atomic_load_n(&header->flushes_asked, __ATOMIC_SEQ_CST);
	bool has_reader = listing_is_asked_to_flush(&writer->listing);
	bool is_flush = has_reader || flushes != header->flushed;
	struct drain_order order = follow_stretches(writer, is_flush);

	header->clock_offsets = clock_host_offsets();
	forwarding_read_clocks(output);
	/* Under --last, new processes get the room of those that are known to have ended. */
	if (processes_find_new(&writer->processes, output) && output->settings.last_size)
		writer->is_crowded |= output->status->stream_bytes > output->settings.max_size / 2;
	processes_check(&writer->processes, output,
			!has_users                       ? CHECK_NONE_LEFT
			: is_flush || writer->is_crowded ? CHECK_ALL
							 : CHECK_THOSE_DUE);
	channels_drain(writer->channels, &writer->processes, output, &order);
	processes_settle(&writer->processes, output);
	look_at_room(writer);
	output_update_status(output);
	if (writer->processes.count || is_flush || !has_users || is_detached(writer))
		entry->is_busy =
			(writer->processes.living && !is_detached(writer)) || output->is_unsaved;
	entry->state = writer->stretches.state;
	entry->flushes += has_reader;
	if (has_reader)
		entry->flushed_ticks = order.ticks;
	listing_save(&writer->listing);
	answer(&header->answered, asked);
	answer(&header->flushed, flushes);
	writer->is_hurried = has_reader || writer->processes.has_dying ||
			     (output->shortages && writer->control != NO_CONTROL);
}

static void rest(const struct writer *writer)
{
	const struct buffers_header *header = writer->output.buffers.header;
	uint64_t now_ns = monotonic_ns(), next_ns = stretches_next_ns(&writer->stretches);
	uint64_t pause_ns = writer->is_hurried ? HURRIED_ROUND_NS
			    : writer->is_unwanted && writer->can_be_woken
				    ? UNWANTED_ROUND_MS * 1000000ULL
				    : ROUND_NS;

	kernel_wait(&header->asked, header->answered,
		    MIN(pause_ns, next_ns - MIN(now_ns, next_ns)));
}

/* If so, no process can join any more. */
static bool is_abandoned(const struct writer *writer)
{
	if (segment_has_users(&writer->output) || !listing_lock_joining(&writer->listing))
		return false;
	if (!segment_has_users(&writer->output))
		return true;
	listing_unlock_joining(&writer->listing);
	return false;
}

/* A short --duration would otherwise end this writer before `record -p` has found it. */
static void await_record(struct writer *writer)
{
	while (!segment_has_users(&writer->output) && has_starter(writer))
		kernel_sleep(HURRIED_ROUND_NS);
	stretches_restart_duration(&writer->stretches, &writer->output);
}

void writer_run(struct writer *writer)
{
	if (writer->kind == WRITER_OF_ATTACH)
		await_record(writer);
	for (bool has_users = true; has_users && !is_detached(writer);) {
		rest(writer);
		has_users = !is_abandoned(writer);
		run_round(writer, has_users);
	}
	writer->output.buffers.header->writer_tid = 0;
	close(writer->listing.fd);
	if (is_detached(writer))
		segment_empty(&writer->output);
}
