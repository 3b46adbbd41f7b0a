/* What the parts of a private session share. */
#ifndef CTRACE_LTTNG_PLAN_H
#define CTRACE_LTTNG_PLAN_H

#include "cli/lttng_session.h"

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

#endif
