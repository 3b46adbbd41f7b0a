/* The profile as a structure. */
#ifndef CTRACE_API_DUMP_H
#define CTRACE_API_DUMP_H

#include "runtime/api/state.h"
#include "runtime/include/ctrace.h"

/* Returns 0 or a negative errno value. */
int dump_make(const struct api_state *state, struct ctrace_profile **profile);
void dump_free(struct ctrace_profile *profile);

#endif
