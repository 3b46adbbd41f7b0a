/*
 * The observer is a process that runs beside the program. It asks for samples and collects context
 * switches, so that the program needs no timer, signal or thread for either.
 */
#ifndef CTRACE_OBSERVER_H
#define CTRACE_OBSERVER_H

#include "runtime/session/recording.h"
#include "runtime/session/settings.h"

#define OBSERVER_PROGRAM "ctrace-observer"

/*
 * Starts an observer for this process, unless one watches it already, as under `ctrace record`.
 * Does nothing if every call is timed, without --cpu. Returns 0 or -1.
 */
int observer_ensure(const struct recording *recording, const struct settings *settings,
		    const char *runtime_folder, struct error *error);

/* The sampler sleeps while there is no counter file. Safe in a probe. */
void observer_wake(const struct recording *recording);

/* For `record`: lets the observer exit, and waits for that unless it still watches others. */
void observer_release(const struct recording *recording);

#endif
