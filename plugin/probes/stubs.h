/* The stubs through which probed code calls libraries: see common/abi/library_abi.h. */
#ifndef CTRACE_STUBS_H
#define CTRACE_STUBS_H

#include "plugin/probes/probe.h"

void stubs_register();

/* Makes the call go to a stub, if it is a library call that can. Returns whether it does. */
bool stubs_redirect(const probe_site &call);

/* At the end of the file. */
void stubs_write();

#endif
