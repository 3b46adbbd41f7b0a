/* Chooses the functions that get probes. */
#ifndef CTRACE_SELECTION_H
#define CTRACE_SELECTION_H

#include "plugin/functions/source_function.h"

/* Sets `probed` and `marked`. `body` is not yet lowered, or NULL if there is none to measure. */
void selection_decide(tree function, gimple_seq body, source_function *source);

/* For `verbose`, once all code is written: says what became of each chosen function. */
void selection_explain_chosen();

#endif
