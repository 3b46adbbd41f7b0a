/* Chooses the functions that get probes. */
#ifndef CTRACE_SELECTION_H
#define CTRACE_SELECTION_H

#include "plugin/functions/source_function.h"

/* Sets `probed` and `marked`. `body` is the GIMPLE before lowering, or NULL if it is gone. */
void selection_decide(tree function, gimple_seq body, source_function *source);

/* Whether a region, a counter, a mark or a flow in the current function gets its probes. */
bool selection_takes_macro(const source_function &source);

/* The function whose entry and exit probes `current` gets, or NULL if it gets none. */
const source_function *probed_source(function *current);

/* For `verbose`, at the end of the file: reports whether each selected function got probes. */
void selection_explain_chosen();

#endif
