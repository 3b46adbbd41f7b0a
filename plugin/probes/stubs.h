/* The stubs through which probed code calls libraries: see common/abi/library_abi.h. */
#ifndef CTRACE_STUBS_H
#define CTRACE_STUBS_H

#include "plugin/probes/probe.h"

void stubs_register();

/* If the site is a call that may be a library call, leads it through a stub, and sets is_stub. */
void stubs_redirect(probe_site *site);

/* At the end of the file. */
void stubs_write();

#endif
