/*
 * Between the recorder and the LTTng provider. The provider is a library of its own, because
 * loading LTTng-UST starts threads.
 */
#ifndef CTRACE_LTTNG_PROVIDER_H
#define CTRACE_LTTNG_PROVIDER_H

#include <stdbool.h>

#include "runtime/session/call_notice.h"

#define PROVIDER_FILE "libctrace-lttng.so.1"
#define PROVIDER_SYMBOL "ctrace_lttng_provider"

/* These run with signals and cancellation held, on a 256 KiB stack, and may change errno. */
struct provider {
	const volatile int *wanted[4];
	/*
	 * For a thread's first probe, wanted or not. It may call malloc(), which emit() would
	 * otherwise do at some worse moment: in a signal handler, or in the program's allocator.
	 */
	void (*prepare_thread)(void);
	/* After a time of not being wanted, a thread resumes its open calls, outermost first. */
	void (*emit)(const struct call_notice *call);
	/*
	 * For RECORD_ALLOCATE, _FREE and _INSTRUCTIONS, in the innermost call. RECORD_MODE gives
	 * the process's trace_mode flags as `amount`; it may come at any time, wanted or not.
	 */
	void (*measure)(enum trace_record_type type, uint32_t pid, uint32_t tid, uint64_t serial,
			uint64_t amount);
	/* Any thread of the process has a new name. */
	void (*rename)(uint32_t pid, uint32_t tid, const char *name);
};

static inline bool provider_wanted(const struct provider *provider)
{
	return *provider->wanted[0] | *provider->wanted[1] | *provider->wanted[2] |
	       *provider->wanted[3];
}

#endif
