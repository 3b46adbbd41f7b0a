/*
 * Between the recorder and the LTTng provider. The provider is a library of its own, because
 * loading LTTng-UST starts threads.
 */
#ifndef CTRACE_LTTNG_PROVIDER_H
#define CTRACE_LTTNG_PROVIDER_H

#include <stdbool.h>

#include "common/abi/probe_abi.h"
#include "common/format/trace_format.h"

#define PROVIDER_FILE "libctrace-lttng.so.1"
#define PROVIDER_SYMBOL "ctrace_lttng_provider"

/* The beginning or the end of a call. */
struct call_notice {
	/* RECORD_ENTRY, _REENTRY, _RESUME, _EXIT, _INFERRED_EXIT or _SUSPEND */
	enum trace_record_type type;
	uint32_t pid;
	uint32_t tid;
	uint32_t depth; /* how many calls are open outside this one */
	uint64_t frame;
	const struct ctrace_function *function;
	/* Of an entry, a reentry or a resumption. */
	const char *call_file; /* never NULL */
	uint32_t call_line;
	uint32_t site_flags;    /* enum trace_site_flag */
	const uint8_t *caption; /* as caption_capture() wrote it */
	size_t caption_bytes;
	/* What the recorder spends around each emit(); 0 if unknown. */
	uint32_t cost_ns;
	bool follows_pause; /* the calls that were open before have ended unseen */
};

/*
 * These run with signals masked and cancellation disabled, on a 256 KiB stack. They may change
 * errno.
 */
struct provider {
	const volatile int *wanted[4];
	/*
	 * For a thread's first probe, wanted or not. It may call malloc(), which emit() would
	 * otherwise do at some worse moment: in a signal handler, or in the program's allocator.
	 */
	void (*prepare_thread)(void);
	/* When a session begins to want calls, each thread first resumes its open ones. */
	void (*emit)(const struct call_notice *call);
	/*
	 * For RECORD_ALLOCATE, _FREE and _INSTRUCTIONS, in the innermost call. RECORD_MODE gives
	 * the process's trace_mode flags as `amount`; it may come at any time, wanted or not.
	 */
	void (*measure)(enum trace_record_type type, uint32_t pid, uint32_t tid, uint64_t serial,
			uint64_t amount);
	void (*extend)(uint32_t pid, uint32_t tid, struct trace_extension head,
		       const uint8_t *bytes);
	/* Any thread of the process has a new name. */
	void (*rename)(uint32_t pid, uint32_t tid, const char *name);
};

static inline bool provider_wanted(const struct provider *provider)
{
	return *provider->wanted[0] | *provider->wanted[1] | *provider->wanted[2] |
	       *provider->wanted[3];
}

#endif
