/*
 * Decides whether LTTng records this process. These use libc freely, so they are for a constructor.
 */
#ifndef CTRACE_LTTNG_LOADER_H
#define CTRACE_LTTNG_LOADER_H

#include "runtime/session/lttng_provider.h"

/* Loads the provider, which starts threads, or returns NULL. */
const struct provider *lttng_load(const char *runtime_folder);

/*
 * Under CTRACE_LTTNG=packed, returns a directory to record into, as if CTRACE_OUTPUT named it. The
 * forwarder sends on what arrives there, and has the recording paused while no session listens.
 * Otherwise returns NULL.
 */
const char *lttng_spool(const char *runtime_folder);

/* At exit, so that `./program; lttng stop` has the last calls. */
void lttng_await_forwarder(void);

#endif
