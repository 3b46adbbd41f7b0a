/*
 * A caption's #return. Before each return stands the entry marker of an event, as for a mark, whose
 * own caption has the values that depend on the result.
 */
#ifndef CTRACE_RESULTS_H
#define CTRACE_RESULTS_H

#include "plugin/markers/marker.h"

/* Compiles the current function's caption, and gives `source` its event if that needs one. */
bool results_compile_caption(source_function *source, caption_operands *operands);

/* What must stand before a return of `value` in the current function, which has a flow graph. */
gimple_seq results_mark(const source_function &source, tree value);

#endif
