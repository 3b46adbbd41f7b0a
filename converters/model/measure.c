#include "converters/model/measure.h"

static const struct measure_unit nanoseconds = { "ns", units_duration, .column_width = 10,
						 .is_noisy = true };
static const struct measure_unit bytes = { "bytes", units_bytes, .column_width = 9 };
static const struct measure_unit count = { "count", units_count, .column_width = 17 };
static const struct measure_unit blocks = { "count", units_count, .column_width = 11 };

static const char always[] = "'ctrace record'";
static const char memory[] = "'ctrace record --memory'";
static const char cpu[] = "'ctrace record --cpu'";

const struct measure_spec measure_specs[MEASURE_COUNT] = {
	[MEASURE_TIME] = { "time", &nanoseconds, "self_ns",
			   "wall-clock time, without the probes' cost", always },
	[MEASURE_CALLS] = { "calls", &count, "calls", "calls", always },
	[MEASURE_ALLOCATED] = { "allocated", &bytes, "allocated_bytes", "bytes allocated", memory },
	[MEASURE_FREED] = { "freed", &bytes, "freed_bytes", "bytes freed", memory },
	[MEASURE_NET] = { "net", &bytes, "net_bytes", "net growth of the heap", memory },
	[MEASURE_LEAKED] = { "leaked", &bytes, "leaked_bytes", "bytes never freed", memory },
	[MEASURE_PEAK] = { "peak", &bytes, "peak_bytes", "bytes held when the heap was largest",
			   memory },
	[MEASURE_ALLOCATIONS] = { "allocations", &blocks, "allocations", "blocks allocated",
				  memory },
	[MEASURE_RUNNING] = { "running", &nanoseconds, "running_ns", "time running", cpu },
	[MEASURE_BLOCKED] = { "blocked", &nanoseconds, "blocked_ns", "time blocked", cpu },
	[MEASURE_PREEMPTED] = { "preempted", &nanoseconds, "preempted_ns", "time preempted", cpu },
	[MEASURE_INSTRUCTIONS] = { "instructions", &count, "instructions",
				   "instructions in probed code",
				   "code compiled with -fplugin-arg-ctrace-instructions" },
};

const char *const *measure_names(void)
{
	static const char *names[MEASURE_COUNT + 1];

	for (int i = 0; i < MEASURE_COUNT; i++)
		names[i] = measure_specs[i].name;
	return names;
}
