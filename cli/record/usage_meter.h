/* Measures from outside what the program uses, for `ctrace stat`. */
#ifndef CTRACE_USAGE_METER_H
#define CTRACE_USAGE_METER_H

#include <sys/resource.h>

#include "cli/record/counters.h"
#include "common/format/usage_format.h"

struct usage_meter {
	struct counter instructions;
	struct counter cycles;
	int64_t begin_us;
};

/* Call it after starting the helper programs: the counters cover every later child. */
struct usage_meter usage_meter_start(void);

/* Call it as soon as the program has been reaped. `counts` is from wait4(). */
struct usage usage_meter_stop(const struct usage_meter *meter, const struct rusage *counts);

#endif
