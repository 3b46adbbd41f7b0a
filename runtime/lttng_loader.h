/* Decides whether LTTng is in play. This is for a constructor: it uses libc freely. */
#ifndef CTRACE_LTTNG_LOADER_H
#define CTRACE_LTTNG_LOADER_H

#include "runtime/lttng/provider.h"

/* Loads the provider, which starts threads, or returns NULL. */
const struct provider *lttng_load(const char *runtime_folder);

#endif
