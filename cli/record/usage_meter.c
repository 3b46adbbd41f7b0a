#include "cli/record/usage_meter.h"

#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/format/clock.h"
#include "runtime/sys/perf_access.h"

enum {
	MAX_MISSED_DIVISOR = 100, /* a count is valid if it missed at most 1% of the time */
	ADDS_PER_ROUND = 64,
	CHAIN_ROUNDS = 1024,
	CHAIN_TRIES = 10
};

struct counter counter_open(uint32_t type, uint64_t config)
{
	const struct perf_event_attr wanted = { .type = type,
						.config = config,
						.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
							       PERF_FORMAT_TOTAL_TIME_RUNNING,
						.inherit = true,
						.disabled = true,
						.enable_on_exec = true };
	int fd = perf_open(wanted, 0, -1);

	return (struct counter){ fd, fd < 0 ? errno : 0 };
}

/* Closes the counter. Returns its count, or sets *error to an errno value. */
static uint64_t counter_finish(const struct counter *counter, int32_t *error)
{
	struct {
		uint64_t count, enabled_ns, running_ns;
	} reading = { 0 };

	if (counter->error) {
		*error = counter->error;
		return 0;
	}
	/* A counter misses time if it is multiplexed, or on a hybrid processor's other cores. */
	if (read(counter->fd, &reading, sizeof reading) != sizeof reading || !reading.count ||
	    reading.enabled_ns - reading.running_ns > reading.enabled_ns / MAX_MISSED_DIVISOR)
		*error = EBUSY;
	close(counter->fd);
	return reading.count;
}

/*
 * Each addition depends on the one before, and so takes one cycle. It adds a variable, since newer
 * cores combine additions of constants.
 */
static __attribute__((optimize("O2"))) uint64_t time_chain_ns(void)
{
	uint64_t begin_ns = system_clock_ns(CLOCK_MONOTONIC_RAW), sum = 1;

	for (int i = 0; i < CHAIN_ROUNDS; i++)
#pragma GCC unroll ADDS_PER_ROUND
		for (int add = 0; add < ADDS_PER_ROUND; add++) {
			sum += begin_ns;
			__asm__ volatile("" : "+r"(sum));
		}
	return system_clock_ns(CLOCK_MONOTONIC_RAW) - begin_ns;
}

uint64_t clock_rate_measure(void)
{
	uint64_t shortest_ns = UINT64_MAX;

	for (int i = 0; i < CHAIN_TRIES; i++) {
		uint64_t chain_ns = time_chain_ns();

		shortest_ns = MIN(shortest_ns, chain_ns);
	}
	return shortest_ns ? (uint64_t)CHAIN_ROUNDS * ADDS_PER_ROUND * NS_PER_SECOND / shortest_ns
			   : 0;
}

struct usage_meter usage_meter_start(void)
{
	struct usage_meter meter = {
		.instructions = counter_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS),
		.cycles = counter_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES),
	};

	meter.begin_ns = monotonic_ns();
	return meter;
}

struct usage usage_meter_stop(const struct usage_meter *meter, const struct rusage *counts)
{
	struct usage usage = { .origin = USAGE_REAPED,
			       .wall_ns = monotonic_ns() - meter->begin_ns,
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
