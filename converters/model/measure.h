/* The quantities that a call can be weighed by. One table describes them to every output. */
#ifndef CTRACE_MEASURE_H
#define CTRACE_MEASURE_H

#include <stdbool.h>

#include "common/base/units.h"

/* Outputs list the measures in this order. Each has a row in measure.c. */
enum measure {
	MEASURE_TIME,
	MEASURE_CALLS,
	MEASURE_ALLOCATED,
	MEASURE_FREED,
	MEASURE_NET,
	MEASURE_LEAKED,
	MEASURE_PEAK,
	MEASURE_ALLOCATIONS,
	MEASURE_RUNNING,
	MEASURE_BLOCKED,
	MEASURE_PREEMPTED,
	MEASURE_INSTRUCTIONS,
	MEASURE_COUNT,
	/* Context switches are charged like a measure, but only `stat` shows them. */
	AMOUNT_SWITCHES = MEASURE_COUNT,
	AMOUNT_WAITED, /* time in waits, under run.gathers_idle */
	AMOUNT_COUNT,
	/* Time and calls have fields of their own in a call. The later measures are charged. */
	FIRST_CHARGED_MEASURE = MEASURE_CALLS + 1,
};

#define HEAP_MEASURES                                                                              \
	(1U << MEASURE_ALLOCATED | 1U << MEASURE_FREED | 1U << MEASURE_NET |                       \
	 1U << MEASURE_ALLOCATIONS)
/* These depend on what becomes of a block later, so they need the heap's pre-pass. */
#define FATE_MEASURES (1U << MEASURE_LEAKED | 1U << MEASURE_PEAK)
#define CPU_MEASURES (1U << MEASURE_RUNNING | 1U << MEASURE_BLOCKED | 1U << MEASURE_PREEMPTED)

struct measure_unit {
	const char *name; /* in JSON: "ns", "bytes" or "count" */
	struct units (*format)(uint64_t amount);
	int column_width;
	bool is_noisy; /* amounts differ between identical runs */
};

struct measure_spec {
	const char *name; /* as users type it, also as a sort key; and the heading of its column */
	const struct measure_unit *unit;
	const char *key;         /* in JSON and CSV */
	const char *label;       /* completes "Width is ..." */
	const char *recorded_by; /* completes "... which needs" */
};

extern const struct measure_spec measure_specs[MEASURE_COUNT];

/* The names, followed by NULL, for parse_choice(). */
const char *const *measure_names(void);

/* Loops over the charged measures in `set`, which has the bit 1 << MEASURE_... for each. */
#define FOR_EACH_CHARGED_MEASURE(each, set)                                                        \
	for (enum measure each = FIRST_CHARGED_MEASURE; (each) < MEASURE_COUNT; (each)++)          \
		if ((set)&1U << (each))

#endif
