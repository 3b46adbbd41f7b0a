/* What a runtime does at its beginning and its end, however it came into the process. */
#ifndef CTRACE_SETUP_H
#define CTRACE_SETUP_H

/* Once, before any probe is on. */
void setup_process(void);

/* After process.settings, .writes_files or .provider has changed. */
void setup_modes_and_backends(void);

/* At exit(). It waits for the writer, so that the trace is whole once the program has ended. */
void setup_end_process(void);

#endif
