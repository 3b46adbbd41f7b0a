/* LTTng-UST has no hook for a session's start, but dumps its own state then. */
#ifndef CTRACE_LTTNG_SESSION_START_H
#define CTRACE_LTTNG_SESSION_START_H

#include <lttng/tracepoint.h>

/* `hook` runs on the thread that takes the session daemon's commands. */
static inline void session_start_hook_install(void (*hook)(void *context, void *session),
					      void *context)
{
	lttng_ust_tracepoint_provider_register("lttng_ust_statedump", "end", (void (*)(void))hook,
					       context, "struct lttng_ust_session *, session");
}

#endif
