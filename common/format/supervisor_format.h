/*
 * What `record --lttng` and ctrace-supervisor agree on.
 *
 * The supervisor gets a session plan as its arguments, and a socket as DAEMON_CHANNEL_FD. On the
 * socket:
 *
 * 1. The supervisor sends a struct error, whose message is empty if the session is ready.
 * 2. `record` sends the program's NOTE_PROCESS_REAPED, or dies, which closes the socket.
 * 3. The supervisor ends the session, and sends a struct record_outcome.
 */
#ifndef CTRACE_SUPERVISOR_FORMAT_H
#define CTRACE_SUPERVISOR_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/error.h"

#define SUPERVISOR_FILE "ctrace-supervisor"
#define LTTNG_TRACES_FOLDER "ust" /* in the output directory */

struct session_plan {
	bool events;        /* one event for each entry and exit, instead of packed events */
	const char *output; /* an empty directory; NULL if there is a url */
	const char *url;    /* of a relay daemon, or NULL */
	const char *runtime_folder; /* absolute */
	char *name;
	char *folder; /* temporary; holds the session_shm file, the spool and `home` */
	char *home;   /* the session daemon's LTTNG_HOME */
};

/* Where the plan's fields are in argv. An empty word stands for false or NULL. */
enum supervisor_argument {
	SUPERVISOR_EVENTS = 1,
	SUPERVISOR_OUTPUT,
	SUPERVISOR_URL,
	SUPERVISOR_RUNTIME_FOLDER,
	SUPERVISOR_NAME,
	SUPERVISOR_FOLDER,
	SUPERVISOR_HOME,
	SUPERVISOR_ARGUMENT_COUNT
};

/* What was recorded and what was lost. Without LTTng, `record` fills the first four fields. */
struct record_outcome {
	uint64_t calls;
	uint64_t bytes;              /* in the output directory */
	uint32_t modules;            /* 0 if the program had no probes */
	uint32_t losses;             /* enum trace_loss */
	uint32_t session_losses;     /* enum session_loss */
	bool has_unconfirmed_events; /* which may not have reached LTTng */
	uint64_t discarded_events;   /* as LTTng counted them */
	struct error failure;        /* of LTTng or a helper program; else the message is empty */
};

#endif
