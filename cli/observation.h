/* What `record` watches from outside the program. */
#ifndef CTRACE_OBSERVATION_H
#define CTRACE_OBSERVATION_H

#include "cli/program.h"
#include "runtime/recording.h"
#include "runtime/settings.h"

struct observation {
	const struct recording *recording; /* its status is NULL if the program writes no files */
};

/*
 * In every mode, as the last thing before the program starts: whatever is started later is watched
 * too. Returns 0, or -1 if the settings cannot be met, and then needs no observation_end().
 */
int observation_begin(struct observation *observation, const struct recording *recording,
		      const struct settings *settings, const char *runtime_folder,
		      struct error *error);

/*
 * Once the program has been reaped, and any LTTng session closed. `directory` is the trace's, or
 * NULL if there is none here; `program` is NULL if it could not be started.
 */
void observation_end(struct observation *observation, const char *directory,
		     const struct program *program);

#endif
