/* The clock of a recording: the cycle counter where it can be trusted, else CLOCK_MONOTONIC. */
#ifndef CTRACE_RUNTIME_CLOCK_H
#define CTRACE_RUNTIME_CLOCK_H

#include "common/format/buffers_format.h"
#include "runtime/machine/machine.h"
#include "runtime/sys/loader.h"

/* Chooses a source, measures its rate, and describes it in the status of a new recording. */
void clock_calibrate(struct trace_status *status);

/* Uses that source, and measures its rate. */
void clock_calibrate_source(enum trace_clock_source source, struct trace_clock *clock);

/* Keeps clock_use() from asking the loader and /proc. `reader` may be NULL. */
void clock_start(clock_reader *reader);

/* For a constructor, before clock_ticks(). */
void clock_use(enum trace_clock_source source);

/* Uses the clock of a recording that another process may have begun. */
void clock_join(const struct trace_status *status);

/* The rest are safe in a probe. */

/* Makes up for what the cycle counter has lost. It stops or restarts when the machine sleeps. */
extern uint64_t clock_offset __attribute__((visibility("hidden")));

/* clock_ticks(), where the source is known to be the cycle counter. */
static inline uint64_t clock_cycles(void)
{
	return machine_cycles() + clock_offset;
}

uint64_t clock_ticks(void);
bool clock_counts_cycles(void);

/* The same, but first holds the cycle counter against the kernel's clock if that is due. */
uint64_t clock_checked_ticks(void);

/* CLOCK_MONOTONIC as it reads outside any time namespace, which is how perf stamps its events. */
int64_t clock_host_ns(void);

/* With CLOCK_MONOTONIC as it reads in this process, which is how LTTng stamps its events. */
struct clock_reading clock_read_both(void);

/* As they are outside any time namespace. */
struct clock_offsets clock_host_offsets(void);

/* A forked child may be in a new time namespace. These compare its clocks with the host's. */
bool clock_agrees_with(struct clock_offsets host);
void clock_shift_to(struct clock_offsets host);

#endif
