/*
 * An observer is a process that runs beside the program. One asks for samples, one adds up
 * summaries and one collects context switches, so that the program needs no timer, signal or
 * thread.
 */
#ifndef CTRACE_OBSERVER_H
#define CTRACE_OBSERVER_H

#include "runtime/session/recording.h"
#include "runtime/session/settings.h"

#define OBSERVER_PROGRAM "ctrace-observer"

/*
 * Starts the observers that the settings need, unless they watch this process already, as under
 * `ctrace record`. Returns 0 or -1.
 */
int observer_ensure(const struct recording *recording, const struct settings *settings,
		    const char *runtime_folder, struct error *error);

/* The sampler sleeps while there is no counter file. Safe in a probe. */
void observer_wake(const struct recording *recording);

/* For `record` and PID 1: lets the observers exit, and waits for that unless they still watch
 * others. */
void observer_release(const struct recording *recording);

#endif
