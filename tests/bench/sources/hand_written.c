/* hand_written N: calls.c's loop, with tracepoints of ctrace's own fields written by hand. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "runtime/lttng/call_events.h"

#include <stdlib.h>

/* The path of calls.c, so that the events are as long. */
#ifndef SOURCE
#define SOURCE __FILE__
#endif

static __attribute__((noinline)) long leaf(long value)
{
	struct call_event event = {
		.depth = 2,
		.call = value,
		.callee = { "leaf", SOURCE, SOURCE, "", "leaf", "", "", __LINE__, 0, 0 },
		.call_file = SOURCE,
		.caption = "",
	};

	lttng_ust_tracepoint(ctrace, function_entry, &event);
	__asm__ volatile("" : "+r"(value));
	lttng_ust_tracepoint(ctrace, function_exit, &event);
	return value + 1;
}

int main(int argc, char **argv)
{
	long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;

	for (long value = 0; value < count;)
		value = leaf(value);
	return 0;
}
