#include "cli/record/counters.h"

#include <errno.h>
#include <stdbool.h>
#include <unistd.h>

#include "runtime/sys/perf_access.h"

enum {
	MOST_MISSED_SHARE = 100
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

uint64_t counter_finish(const struct counter *counter, int32_t *trouble)
{
	struct {
		uint64_t count, enabled_ns, running_ns;
	} reading = { 0 };

	if (counter->trouble) {
		*trouble = counter->trouble;
		return 0;
	}
	/* It misses time when it must take turns, or on the other cores of a hybrid processor. */
	if (read(counter->descriptor, &reading, sizeof reading) != sizeof reading ||
	    !reading.count ||
	    reading.enabled_ns - reading.running_ns > reading.enabled_ns / MOST_MISSED_SHARE)
		*trouble = EBUSY;
	close(counter->descriptor);
	return reading.count;
}
