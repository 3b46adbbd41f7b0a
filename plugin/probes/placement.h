/* Chooses the code that gets probes. probes_x86_64.cc or probes_portable.cc puts them in. */
#ifndef CTRACE_PLACEMENT_H
#define CTRACE_PLACEMENT_H

#include "plugin/functions/source_function.h"

void probes_register();

/* NULL if `current` gets no probes of its own. */
const source_function *probed_source(function *current);

#endif
