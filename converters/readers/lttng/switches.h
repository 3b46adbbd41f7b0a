/* Puts each sender's context switches together again, from events of which any may be absent. */
#ifndef CTRACE_LTTNG_SWITCHES_H
#define CTRACE_LTTNG_SWITCHES_H

#include <glib.h>

#include "converters/model/run.h"

struct lttng_switches;

struct lttng_switches *lttng_switches_new(struct run *run, struct trace *trace);

/* `message` should be the start of a struct packed_switches. */
void lttng_switches_take(struct lttng_switches *switches, uint64_t sender, uint32_t file_number,
			 bool is_last, const GByteArray *message);

/* Moves a known sender's switches in time, by packed_clock_shift(). */
void lttng_switches_shift(struct lttng_switches *switches, uint64_t sender, int64_t shift_ns);

/* Call it after all events have been taken. Returns NULL if the sender has no switches. */
struct schedules *lttng_switches_schedules(struct lttng_switches *switches, uint64_t sender);

/* Warns of time that could not be split. */
void lttng_switches_free(struct lttng_switches *switches);

#endif
