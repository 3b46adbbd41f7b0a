/*
 * The observer is a process that runs beside the program. It samples summaries and collects context
 * switches, so that the program needs no timer, signal or thread for either.
 */
#ifndef CTRACE_OBSERVER_H
#define CTRACE_OBSERVER_H

#include "runtime/session/recording.h"
#include "runtime/session/settings.h"

#define OBSERVER_PROGRAM "ctrace-observer"

/*
 * Starts an observer for this process, unless one watches it already, as under `ctrace record`.
 * Does nothing without --summary or --cpu. Returns 0 or -1.
 */
int observer_ensure(const struct recording *recording, const struct settings *settings,
		    const char *runtime_folder, struct error *error);

/* For `record`: lets the observer exit, and waits for that unless it still watches others. */
void observer_release(const struct recording *recording);

#endif
