/* What the writer does for a forwarder. Each function does nothing outside a spool. */
#ifndef CTRACE_WRITER_FORWARDING_H
#define CTRACE_WRITER_FORWARDING_H

#include "helpers/writer/output.h"

/* Returns whether the forwarder can now wake the writer. `output` must stay valid. */
bool forwarding_accept_wakeups(struct output *output);

/* Whether calls would be sent to nobody. */
bool forwarding_is_unwanted(const struct output *output);

/* Reads both clocks into the status. The first call comes before any record. */
void forwarding_read_clocks(struct output *output);

#endif
