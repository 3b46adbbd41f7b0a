/*
 * Commits a plan with no lock and no system call, so that the probes of a signal handler never see
 * half of it. A commit fails if the position has moved since the plan was made, as it has if a
 * handler's probes ran meanwhile.
 */
#ifndef CTRACE_COMMIT_H
#define CTRACE_COMMIT_H

#ifdef CTRACE_PORTABLE
#include "runtime/calls/commit_portable.h"
#else
#include "runtime/calls/commit_x86_64.h"
#endif

#endif
