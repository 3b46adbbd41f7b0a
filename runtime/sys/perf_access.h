/* Opens the kernel's performance events, and explains a refusal. */
#ifndef CTRACE_PERF_ACCESS_H
#define CTRACE_PERF_ACCESS_H

#include <linux/perf_event.h>

#include "common/base/error.h"

/* For a thread in user mode. Returns a descriptor, or -1 with errno set. */
int perf_open(struct perf_event_attr wanted, int tid, int cpu);

/* Says why `purpose` cannot be had, and which setting to change. Returns -1. */
int perf_explain(const char *purpose, int cause, struct error *error);

#endif
