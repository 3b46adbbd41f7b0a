/* Chooses the functions that get probes. */
#ifndef CTRACE_SELECTION_H
#define CTRACE_SELECTION_H

#include "plugin/functions/source_function.h"

/* Sets `probed` and `marked`. `body` is not yet lowered, or NULL if there is none to measure. */
void selection_decide(tree function, gimple_seq body, source_function *source);

/* The function whose entry and exit probes `current` gets, or NULL if it gets none. */
const source_function *probed_source(function *current);

/* For `verbose`, once all code is written: says what became of each chosen function. */
void selection_explain_chosen();

#endif
