/*
 * The private, lossless LTTng session of `record --lttng`.
 *
 * A child process keeps it. That child is in no terminal's reach, and if `record` dies it still
 * saves the trace and removes all that it made. So `record` must wait for its program by pid.
 */
#ifndef CTRACE_LTTNG_SESSION_H
#define CTRACE_LTTNG_SESSION_H

#include <stdbool.h>

#include "common/base/error.h"
#include "common/format/trace_format.h"

struct lttng_request {
	bool events;                /* else packed */
	const char *output;         /* an empty directory; NULL if there is a url */
	const char *url;            /* of a relay daemon, as net://HOST[:CONTROL:DATA] */
	const char *runtime_folder; /* absolute */
};

struct lttng_outcome {
	uint64_t calls;
	uint64_t bytes;       /* in the output directory */
	uint32_t modules;     /* 0 if the program had no probes */
	uint32_t losses;      /* enum trace_loss */
	bool is_in_doubt;     /* some events may not have reached LTTng */
	struct error trouble; /* any other reason why calls are missing, or an empty message */
};

struct private_session;

/* Returns NULL on failure. */
struct private_session *lttng_session_open(const struct lttng_request *request,
					   struct error *error);

/* The directory to record into as if -o had named it. With events, only the observer does. */
const char *lttng_session_spool(const struct private_session *session);

/* What to put into the program's environment, as NAME=VALUE, ending with NULL. */
char *const *lttng_session_environment(const struct private_session *session);

/* Its name on a relay. */
const char *lttng_session_name(const struct private_session *session);

/* `reaped` is the program's NOTE_PROCESS_REAPED, or NULL if it never ran. Frees the session. */
void lttng_session_close(struct private_session *session, const struct trace_note *reaped,
			 struct lttng_outcome *outcome);

#endif
