/*
 * The observer is a process beside the program. It samples summaries and gathers context switches,
 * so that the program needs no timer, signal or thread for either.
 */
#ifndef CTRACE_OBSERVER_H
#define CTRACE_OBSERVER_H

#include "runtime/session/recording.h"
#include "runtime/session/settings.h"

#define OBSERVER_PROGRAM "ctrace-observer"

/*
 * For the runtime's first constructor; does nothing without --summary or --cpu. Makes sure that
 * this process is observed; under `ctrace record` it is already. Returns 0 or -1.
 */
int observer_ensure(const struct recording *recording, const struct settings *settings,
		    const char *runtime_folder, struct error *error);

/* For `record`: lets the observer end, and waits for that unless it has others to watch. */
void observer_release(const struct recording *recording);

#endif
