/* What a runtime does at its beginning and its end, however it came into the process. */
#ifndef CTRACE_SETUP_H
#define CTRACE_SETUP_H

#include "common/abi/probe_abi.h"

/*
 * For each module; NULL if it is of another ABI. The loader runs constructors one at a time.
 * The library and the image each define it.
 */
void runtime_start(const struct ctrace_module *module, int argc, char **argv);

/* Once, before any probe is on. */
void setup_process(void);

/* After process.settings, .writes_files or .provider has changed. */
void setup_modes_and_backends(void);

/* At exit(). It waits for the writer, so that the trace is whole once the program has ended. */
void setup_end_process(void);

#endif
