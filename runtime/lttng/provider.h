/*
 * Between the recorder and the LTTng provider. The provider is a library of its own, because
 * loading LTTng-UST starts threads.
 */
#ifndef CTRACE_LTTNG_PROVIDER_H
#define CTRACE_LTTNG_PROVIDER_H

#include "converters/core/trace_format.h"
#include "runtime/probe_abi.h"

#define PROVIDER_FILE "libctrace-lttng.so.1"
#define PROVIDER_SYMBOL "ctrace_lttng_provider"

struct provider_call {
	/* RECORD_ENTRY, _REENTRY, _RESUME, _EXIT, _INFERRED_EXIT or _SUSPEND */
	enum trace_record_type type;
	uint32_t pid;
	uint32_t tid;
	uint32_t depth; /* how many calls are open outside this one */
	uint64_t frame;
	const struct ctrace_function *function;
	const char *call_file; /* never NULL */
	uint32_t call_line;
	const uint8_t *caption; /* as caption_capture() wrote it */
	size_t caption_bytes;
};

struct provider {
	/* Some session wants calls while one of these is not 0. */
	const volatile int *wanted[2];
	/* Runs with signals blocked, on a stack of 256 KiB, and may change errno. */
	void (*emit)(const struct provider_call *call);
};

#endif
