#include "runtime/api/state.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "common/format/clock.h"
#include "runtime/control/collecting.h"
#include "runtime/include/ctrace.h"
#include "runtime/store/process.h"
#include "runtime/sys/kernel.h"

/*
 * A call's records take about 6 bytes, but an output needs many times that for it. Counting each
 * call as this much of the limit keeps the outputs within a small multiple of the limit too.
 */
enum {
	TIMED_CALL_BYTES = 80,
	UNTIMED_CALL_BYTES = 48,
};

/* Another thread may fork while the state is half changed. */
static _Atomic bool is_changing;

/* Replaces the CPU times by their growth since they were last read. */
static void read_cpu_times(struct api_state *state)
{
	struct rusage usage = { 0 };

	kernel_call(SYS_getrusage, RUSAGE_SELF, &usage);
	state->utime_ns = timeval_ns(usage.ru_utime) - state->utime_ns;
	state->stime_ns = timeval_ns(usage.ru_stime) - state->stime_ns;
}

int state_start(struct api_state *state, unsigned flags, size_t limit_bytes)
{
	struct collection collection = {
		.memory = kernel_map(limit_bytes, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1),
		.limit_bytes = limit_bytes,
		.call_bytes = flags & CTRACE_FLAG_TIME ? TIMED_CALL_BYTES : UNTIMED_CALL_BYTES,
		.modes = flags & CTRACE_FLAG_MEMORY ? MODE_MEMORY : 0,
		.omits_captions = !(flags & CTRACE_FLAG_CAPTION),
	};

	if (!collection.memory)
		return -ENOMEM;
	is_changing = true;
	kernel_free(state->collection.memory, state->collection.limit_bytes);
	*state = (struct api_state){ collection, .is_running = true, .asked_flags = flags };
	collecting_start(&state->collection);
	state->flags = state->collection.modes ? flags : flags & ~CTRACE_FLAG_MEMORY;
	read_cpu_times(state);
	is_changing = false;
	return 0;
}

void state_end(struct api_state *state)
{
	is_changing = true;
	read_cpu_times(state);
	state->end_ticks = collecting_end();
	state->has_given_up = process.has_given_up;
	state->is_running = false;
	is_changing = false;
}

void state_leave_parent(struct api_state *state)
{
	unsigned asked_flags = state->asked_flags;

	if (is_changing || (state->is_running &&
			    state_start(state, state->flags, state->collection.limit_bytes))) {
		collecting_end();
		*state = (struct api_state){ 0 };
		is_changing = false;
	}
	state->asked_flags = asked_flags;
}
