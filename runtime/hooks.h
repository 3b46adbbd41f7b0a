/* What probes call, and what the heap watcher calls. */
#ifndef CTRACE_HOOKS_H
#define CTRACE_HOOKS_H

#include "runtime/heap.h"
#include "runtime/probe_abi.h"

/* Points a module's probes at the hooks that suit the process now, and switches them on. */
void hooks_install(struct ctrace_hooks *hooks);
void hooks_switch_off(struct ctrace_hooks *hooks);

void hooks_probe_nothing(void);

heap_listener hooks_note_heap;

#endif
