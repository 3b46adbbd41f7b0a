/* What `record` watches from outside the program. */
#ifndef CTRACE_USAGE_METER_H
#define CTRACE_USAGE_METER_H

#include "cli/record/counters.h"
#include "cli/record/program.h"
#include "common/format/usage_format.h"
#include "runtime/session/recording.h"
#include "runtime/session/settings.h"

struct observation {
	const struct recording *recording;
	struct counter instructions;
	struct counter cycles;
	int64_t begin_us;
	struct usage usage;
};

/*
 * In every mode, as the last thing before the program starts: whatever is started later is watched
 * too. Returns 0, or -1 if the settings cannot be met, and then needs no observation_end().
 */
int observation_begin(struct observation *observation, const struct recording *recording,
		      const struct settings *settings, const char *runtime_folder,
		      struct error *error);

/*
 * As soon as the program has been reaped and that has been noted. `program` is NULL if it could not
 * be started.
 */
void observation_end(struct observation *observation, const struct program *program);

/* Each keeps what the run used, for `stat`. `directory` is the trace's; NULL if a relay has it. */
void observation_save(const struct observation *observation);
void observation_save_for_lttng(const struct observation *observation, const char *directory);

#endif
