#include "cli/record/usage_meter.h"

#include <glib.h>
#include <linux/perf_event.h>

#include "cli/record/clock_rate.h"
#include "common/format/clock.h"

struct usage_meter usage_meter_start(void)
{
	struct usage_meter meter = {
		.instructions = counter_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS),
		.cycles = counter_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES),
	};

	meter.begin_us = g_get_monotonic_time();
	return meter;
}

struct usage usage_meter_stop(const struct usage_meter *meter, const struct rusage *counts)
{
	struct usage usage = { .origin = USAGE_REAPED,
			       .wall_ns = (g_get_monotonic_time() - meter->begin_us) * 1000,
			       .utime_ns = timeval_ns(counts->ru_utime),
			       .stime_ns = timeval_ns(counts->ru_stime),
			       .peak_memory_bytes = counts->ru_maxrss * 1024,
			       .voluntary_switches = counts->ru_nvcsw,
			       .involuntary_switches = counts->ru_nivcsw,
			       .minor_faults = counts->ru_minflt,
			       .major_faults = counts->ru_majflt };

	usage.hardware_instructions = counter_finish(&meter->instructions, &usage.counter_trouble);
	usage.hardware_cycles = counter_finish(&meter->cycles, &usage.counter_trouble);
	usage.clock_hz = clock_rate_measure();
	return usage;
}
