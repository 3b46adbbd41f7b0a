/* What the C API needs of the recorder. It listens to calls as LTTng does, beside any recording. */
#ifndef CTRACE_COLLECTION_H
#define CTRACE_COLLECTION_H

#include "runtime/session/call_notice.h"
#include "runtime/session/heap.h"

/* The functions run inside probes, with signals blocked: no libc, and general registers only. */
struct collector {
	/* A thread that was in calls at the start may first resume them, or resume them late. */
	void (*call)(const struct call_notice *call, uint64_t ticks);
	/* NULL unless memory is wanted. */
	void (*heap)(enum trace_record_type type, const struct trace_block *block, uint32_t tid,
		     uint64_t ticks);
	/* Last in each probe. `ticks`, here and above, is the clock at that probe's start. */
	void (*step_ended)(uint32_t tid, uint64_t ticks);
};

/*
 * Switches every module's probes on for `collector`, and starts the heap watcher if it wants one.
 * Returns 0, or -ENOTSUP if it does and the allocator cannot be watched. One at a time.
 */
int collection_begin(const struct collector *collector);

/* Other threads may still be inside the collector's functions when it returns. */
void collection_end(void);

/* Takes a probe's whole path, with nothing to record, so that its cost can be timed. */
void collection_probe_nothing(void);

/* Of clock_ticks(), once a collection has begun. */
uint64_t collection_ticks_per_second(void);

#endif
