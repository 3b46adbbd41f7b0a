#include "converters/model/schedule.h"

#include <stdlib.h>
#include <sys/param.h>

#include "common/base/units.h"
#include "common/format/clock.h"

#define NEVER UINT64_MAX
#define SPLIT_MEASURES (1U << MEASURE_RUNNING | 1U << MEASURE_BLOCKED | 1U << MEASURE_PREEMPTED)

struct schedules {
	struct switch_index index;
	struct trace *trace;
	/* Atomic, since shards are read in parallel. */
	_Atomic uint64_t unknown_ns;
	_Atomic bool missed_threads;
};

struct schedule {
	struct schedules *schedules;
	const struct switch_file *file;
	const struct switch_place *next_place;
	uint64_t until_ns; /* the file says nothing of later times */
	uint64_t now_ns;
	enum thread_state state;
	uint64_t change_ns; /* or NEVER */
	enum thread_state changed_state;
	uint32_t next_change;
	struct switch_changes read;
	struct consumer *consumer; /* or NULL */
	struct thread *thread;
	uint64_t reported_ns;
};

struct schedules *schedules_adopt(struct switch_index *index, struct trace *trace)
{
	struct schedules *schedules = index->file_count ? malloc(sizeof *schedules) : NULL;

	if (!schedules) {
		switch_index_clear(index);
		return NULL;
	}
	*schedules = (struct schedules){ .index = *index, .trace = trace };
	run_add_measures(index->run, trace, SPLIT_MEASURES);
	return schedules;
}

struct schedules *schedules_open(const char *folder, struct run *run, struct trace *trace)
{
	struct switch_index index = { .folder = run_string(run, folder), .run = run };

	switch_files_await(folder);
	if (index.folder)
		switch_index_build(&index);
	return schedules_adopt(&index, trace);
}

static const char *why_unknown(const struct schedules *schedules)
{
	const struct switch_index *index = &schedules->index;

	for (uint32_t i = 0; i < index->file_count; i++) {
		const struct switch_file *file = &index->files[i];

		if (file->is_damaged)
			return "the file of context switches is damaged";
		if (file->header.losses & LOSS_MAX_SIZE)
			return "the recording reached --max-size";
		if (file->header.losses)
			return "the context switches could not all be written; was the disk full?";
		if (file->header.overflows)
			return "context switches came faster than they could be gathered; a higher "
			       "'ulimit -l' gives them more room";
		if (file->is_partial)
			return "LTTng lost their context switches, or that time is at the trace's "
			       "start or end";
		if (file->is_live)
			return "the program is still running";
	}
	return schedules->missed_threads
		       ? "some threads could not be watched, as in another PID namespace"
		       : "ctrace-observer ended before the program";
}

/* Judges by the files' headers alone, for a run that skims. */
static bool may_lack_switches(const struct schedules *schedules)
{
	const struct trace *trace = schedules->trace;

	for (uint32_t i = 0; i < schedules->index.file_count; i++) {
		const struct switch_file *file = &schedules->index.files[i];

		if (file->is_damaged || file->header.losses || file->header.overflows ||
		    (!file->is_live &&
		     clock_unix_ns(&file->header.clock, file->header.until_ticks) <
			     trace->origin_unix_ns + (int64_t)trace->wall_ns))
			return true;
	}
	return false;
}

uint64_t schedules_horizon_ticks(const struct schedules *schedules)
{
	uint64_t ticks = UINT64_MAX;

	for (uint32_t i = 0; i < schedules->index.file_count; i++) {
		const struct switch_file *file = &schedules->index.files[i];

		if (file->is_live && !file->header.losses)
			ticks = MIN(ticks, file->header.until_ticks);
	}
	return ticks;
}

void schedules_add_unknown(struct schedules *schedules, uint64_t unknown_ns)
{
	schedules->unknown_ns += unknown_ns;
}

void schedules_close(struct schedules *schedules)
{
	if (!schedules)
		return;
	if (schedules->unknown_ns || (schedules->index.run->skims && may_lack_switches(schedules)))
		schedules->index.run->partial_measures |= SPLIT_MEASURES;
	if (schedules->unknown_ns)
		run_warn(schedules->index.run,
			 "%s: %s of the threads' time is counted as neither running, blocked nor "
			 "preempted: %s",
			 schedules->trace->path, units_duration(schedules->unknown_ns).text,
			 why_unknown(schedules));
	switch_index_clear(&schedules->index);
	free(schedules);
}

static uint64_t time_of(const struct schedule *schedule, uint64_t ticks)
{
	return trace_time(schedule->schedules->trace,
			  clock_unix_ns(&schedule->file->header.clock, ticks));
}

static bool read_next_block(struct schedule *schedule)
{
	const struct switch_index *index = &schedule->schedules->index;
	const struct switch_place *place = schedule->next_place;
	bool is_read = place && switch_index_read(index, place, &schedule->read);

	schedule->next_place = is_read ? switch_index_next(index, place) : NULL;
	schedule->next_change = 0;
	if (!is_read) {
		schedule->read.block.count = 0;
		/* A block may be missing, so the state after the last change is unknown. */
		if (place || schedule->file->is_damaged)
			schedule->until_ns = 0;
	}
	return is_read;
}

static void find_next_change(struct schedule *schedule)
{
	uint64_t change = 0;
	uint64_t change_ns = NEVER;

	if (schedule->next_change < schedule->read.block.count || read_next_block(schedule)) {
		change = schedule->read.changes[schedule->next_change++];
		change_ns = time_of(schedule, change >> SWITCH_STATE_BITS);
	}
	if (change_ns <= schedule->until_ns) {
		schedule->change_ns = change_ns;
		schedule->changed_state = change % STATE_COUNT;
	} else {
		schedule->change_ns = schedule->state == STATE_UNKNOWN ? NEVER : schedule->until_ns;
		schedule->changed_state = STATE_UNKNOWN;
	}
}

static void report_state(struct schedule *schedule)
{
	struct state_span span = { schedule->state, schedule->reported_ns, schedule->now_ns };

	if (schedule->consumer && span.state != STATE_UNKNOWN && span.begin_ns < span.end_ns)
		schedule->consumer->state(schedule->consumer, schedule->thread, &span);
	schedule->reported_ns = schedule->now_ns;
}

/* Adds the time in each state to `spent_ns`. Returns how often the thread stopped running. */
static uint64_t pass_time(struct schedule *schedule, uint64_t now_ns,
			  uint64_t spent_ns[STATE_COUNT])
{
	uint64_t switches = 0;

	for (;;) {
		uint64_t end_ns = MAX(schedule->now_ns, MIN(now_ns, schedule->change_ns));

		spent_ns[schedule->state] += end_ns - schedule->now_ns;
		schedule->now_ns = end_ns;
		if (schedule->change_ns >= now_ns)
			return switches;
		switches += schedule->state == STATE_RUNNING &&
			    (schedule->changed_state == STATE_BLOCKED ||
			     schedule->changed_state == STATE_PREEMPTED);
		if (schedule->changed_state != schedule->state)
			report_state(schedule);
		schedule->state = schedule->changed_state;
		find_next_change(schedule);
	}
}

struct schedule *schedule_open(struct schedules *schedules, const struct thread *thread,
			       uint64_t now_ns)
{
	const struct switch_index *index = &schedules->index;
	const struct switch_place *place =
		switch_index_find(index, thread->process->pid, thread->tid,
				  (int64_t)(schedules->trace->origin_unix_ns + now_ns));
	struct schedule *schedule = calloc(1, sizeof *schedule);

	if (!schedule)
		return NULL;
	schedule->schedules = schedules;
	schedule->state = STATE_UNKNOWN;
	schedule->change_ns = NEVER;
	if (place) {
		schedule->file = &index->files[place->file];
		schedule->next_place = place;
		schedule->until_ns = time_of(schedule, schedule->file->header.until_ticks);
		find_next_change(schedule);
	} else {
		schedules->missed_threads = true;
	}
	pass_time(schedule, now_ns, (uint64_t[STATE_COUNT]){ 0 });
	return schedule;
}

void schedule_report_to(struct schedule *schedule, struct consumer *consumer, struct thread *thread)
{
	schedule->consumer = consumer;
	schedule->thread = thread;
	schedule->reported_ns = schedule->now_ns;
}

void schedule_close(struct schedule *schedule)
{
	if (schedule)
		report_state(schedule);
	free(schedule);
}

struct time_split schedule_advance(struct schedule *schedule, uint64_t now_ns, uint64_t kept_ns)
{
	/* Probes use the processor, so their cost is subtracted from running time first. */
	static const enum thread_state kept_first[] = { STATE_BLOCKED, STATE_PREEMPTED,
							STATE_UNKNOWN, STATE_RUNNING };
	uint64_t spent_ns[STATE_COUNT] = { 0 };
	uint64_t switches = pass_time(schedule, now_ns, spent_ns);

	for (int i = 0; i < STATE_COUNT; i++) {
		uint64_t *part_ns = &spent_ns[kept_first[i]];

		*part_ns = MIN(*part_ns, kept_ns);
		kept_ns -= *part_ns;
	}
	if (spent_ns[STATE_UNKNOWN])
		schedule->schedules->unknown_ns += spent_ns[STATE_UNKNOWN];
	return (struct time_split){ spent_ns[STATE_RUNNING], spent_ns[STATE_BLOCKED],
				    spent_ns[STATE_PREEMPTED], switches };
}
