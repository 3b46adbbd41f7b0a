/* The profile as text and as JSON, by the writers that the command uses, and as a structure. */
#ifndef CTRACE_API_OUTPUTS_H
#define CTRACE_API_OUTPUTS_H

#include <stdio.h>

#include "runtime/api/state.h"
#include "runtime/include/ctrace.h"

/* Each returns 0 or a negative errno value. */
int output_tree(const struct api_state *state, FILE *out);
int output_forp(const struct api_state *state, FILE *out);
int output_timeline(const struct api_state *state, const char *path);
int dump_make(const struct api_state *state, struct ctrace_profile **profile);

void dump_free(struct ctrace_profile *profile);

#endif
