/*
 * Commits a probe's work with no lock and no system call, so that a signal handler's probes never
 * see half of it. If a handler's probes ran since the work was planned, the position has moved.
 */
#ifndef CTRACE_COMMIT_H
#define CTRACE_COMMIT_H

#ifdef CTRACE_PORTABLE
#include "runtime/calls/commit_portable.h"
#else
#include "runtime/calls/commit_x86_64.h"
#endif

#endif
