/* The hooks are the functions that probes call. */
#ifndef CTRACE_HOOKS_H
#define CTRACE_HOOKS_H

#include "common/abi/probe_abi.h"

/* Points a module's probes at the hooks that suit the process now, and switches them on. */
void hooks_install(struct ctrace_hooks *hooks);

/* Switches off all but the entry probes, which follow the module's gate. */
void hooks_switch_off(struct ctrace_hooks *hooks);

#endif
