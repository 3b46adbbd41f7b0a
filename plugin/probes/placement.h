/* Decides where probes go and which hooks they call, for every processor. */
#ifndef CTRACE_PLACEMENT_H
#define CTRACE_PLACEMENT_H

void placement_register();

/* Whether any function of this file has a probe. */
bool placement_made_probes();

#endif
