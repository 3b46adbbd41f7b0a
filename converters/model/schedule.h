/* Says whether a thread was running, blocked or preempted, from what `record --cpu` gathered. */
#ifndef CTRACE_SCHEDULE_H
#define CTRACE_SCHEDULE_H

#include "converters/model/call.h"
#include "converters/model/switch_index.h"

struct schedules; /* one recording's */
struct schedule;  /* one thread's */

/*
 * Opens the recording's switch files, and adds their measures to the trace, which must have its
 * origin. Returns NULL if no file can be read.
 */
struct schedules *schedules_open(const char *folder, struct run *run, struct trace *trace);

/* The same for an index that is filled already, which it takes over. */
struct schedules *schedules_adopt(struct switch_index *index, struct trace *trace);

/* The time up to which the observers that still run had written; UINT64_MAX if none runs. */
uint64_t schedules_horizon_ticks(const struct schedules *schedules);

/* Counts time that a summary could not split. */
void schedules_add_unknown(struct schedules *schedules, uint64_t unknown_ns);

/* Warns of time that could not be split. `schedules` may be NULL. */
void schedules_close(struct schedules *schedules);

/* Returns NULL when out of memory. */
struct schedule *schedule_open(struct schedules *schedules, const struct thread *thread,
			       uint64_t now_ns);

/* From now on, gives the consumer each state as it ends. */
void schedule_report_to(struct schedule *schedule, struct consumer *consumer,
			struct thread *thread);

/* Reports the present state up to now, and frees the schedule, which may be NULL. */
void schedule_close(struct schedule *schedule);

struct time_split {
	uint64_t running_ns;
	uint64_t blocked_ns;
	uint64_t preempted_ns;
	uint64_t switches; /* how often the thread left its processor */
};

/*
 * Advances to the true time `now_ns`, and splits `kept_ns`, the elapsed time without the probes'
 * cost. The parts add up to `kept_ns`, unless switches were lost.
 */
struct time_split schedule_advance(struct schedule *schedule, uint64_t now_ns, uint64_t kept_ns);

#endif
