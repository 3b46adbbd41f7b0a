#include "cli/record/counters.h"

#include <errno.h>
#include <stdbool.h>
#include <unistd.h>

#include "runtime/sys/perf_access.h"

enum {
	MAX_MISSED_DIVISOR = 100 /* a count is valid if it missed at most 1% of the time */
};

struct counter counter_open(uint32_t type, uint64_t config)
{
	const struct perf_event_attr wanted = { .type = type,
						.config = config,
						.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
							       PERF_FORMAT_TOTAL_TIME_RUNNING,
						.disabled = true,
						.enable_on_exec = true };
	int fd = perf_open(wanted, 0, -1);

	return (struct counter){ fd, fd < 0 ? errno : 0 };
}

uint64_t counter_finish(const struct counter *counter, int32_t *error)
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
