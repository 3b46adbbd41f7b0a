/* What a listener (listeners.h) is told of a call's beginning or end. */
#ifndef CTRACE_CALL_NOTICE_H
#define CTRACE_CALL_NOTICE_H

#include "common/abi/probe_abi.h"
#include "common/format/trace_format.h"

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
};

#endif
