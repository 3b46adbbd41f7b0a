/*
 * The private, lossless LTTng session of `record --lttng`.
 *
 * A child process, the supervisor, runs the session. The terminal's signals do not reach it, and if
 * `record` dies it still saves the trace and cleans up. Since `record` then has two children, it
 * must wait for the program by pid.
 */
#ifndef CTRACE_LTTNG_SESSION_H
#define CTRACE_LTTNG_SESSION_H

#include <sys/types.h>

#include "common/format/supervisor_format.h"
#include "common/format/trace_format.h"
#include "runtime/session/settings.h"

struct private_session {
	struct session_plan plan;
	pid_t supervisor;
	int socket; /* to the supervisor */
};

/* `output` is an empty directory, or NULL with --lttng-url. Returns NULL on failure. */
struct private_session *lttng_session_open(const struct settings *settings, const char *output,
					   const char *runtime_folder, struct error *error);

/* `reaped` is the program's NOTE_PROCESS_REAPED, or zeros if it never ran. Frees the session. */
struct record_outcome lttng_session_close(struct private_session *session,
					  const struct trace_note *reaped);

/* While `record --lttng` writes into `output`: where the recording waits to be sent. Or NULL. */
char *lttng_session_spool_of(const char *output);

#endif
