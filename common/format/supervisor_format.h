/* What the parts of a private session share. */
#ifndef CTRACE_SUPERVISOR_FORMAT_H
#define CTRACE_SUPERVISOR_FORMAT_H

#include "cli/record/lttng_session.h"

/* How long a daemon may make no progress before it counts as frozen. */
enum {
	PATIENCE_MS = 10000
};

struct session_plan {
	struct lttng_request request;
	char *name;
	char *folder; /* temporary; has the ledger, the spool and the home */
	char *home;   /* the daemon's LTTNG_HOME */
};

/* In the output directory. */
#define LTTNG_TRACES_FOLDER "ust"
#define SUPERVISOR_FILE "ctrace-supervisor"

/* The plan, on the supervisor's command line. An empty word stands for false or NULL. */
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

#endif
