/* What the parts of a private session share. */
#ifndef CTRACE_KEEPER_PLAN_H
#define CTRACE_KEEPER_PLAN_H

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
#define KEEPER_FILE "ctrace-keeper"

/* The plan, on the keeper's command line. An empty word stands for false or NULL. */
enum keeper_argument {
	KEEPER_EVENTS = 1,
	KEEPER_OUTPUT,
	KEEPER_URL,
	KEEPER_RUNTIME_FOLDER,
	KEEPER_NAME,
	KEEPER_FOLDER,
	KEEPER_HOME,
	KEEPER_ARGUMENT_COUNT
};

#endif
