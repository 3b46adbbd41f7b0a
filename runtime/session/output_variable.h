/*
 * Finds the directory that CTRACE_OUTPUT names. A relative path counts from where the variable was
 * set, so that children which change their directory join the same trace.
 */
#ifndef CTRACE_OUTPUT_VARIABLE_H
#define CTRACE_OUTPUT_VARIABLE_H

#include "runtime/session/recording.h"

/* Makes the variable absolute, and returns its value; NULL if it is unset or empty. */
const char *output_variable_resolve(void);

/* Once the recording is joined: lets relatives of this process find it from other directories. */
void output_variable_mark(const struct recording *recording);

#endif
