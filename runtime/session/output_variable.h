/*
 * Finds the directory that CTRACE_OUTPUT names. A relative path starts from the directory in which
 * the variable was set, so that children that change their directory join the same trace.
 */
#ifndef CTRACE_OUTPUT_VARIABLE_H
#define CTRACE_OUTPUT_VARIABLE_H

#include "runtime/session/recording.h"

/* Makes the variable absolute, and returns its value; NULL if it is unset or empty. */
const char *output_variable_resolve(void);

/* After recording_join(): leaves a marker by which related processes find the recording. */
void output_variable_mark(const struct recording *recording);

#endif
