/* Where modules enter the runtime (probe_abi.h), and what switches their probes on and off. */
#ifndef CTRACE_MODULE_ENTRY_H
#define CTRACE_MODULE_ENTRY_H

#include "common/abi/attach_abi.h"

/* Call these around a change to what is recorded. Every module then gets the hooks that suit it. */
uint64_t control_begin_change(void);
void control_end_change(uint64_t mask);

/* Attaches a module whose constructor has found no runtime. */
void control_take_module(struct module_state *state);

/* Tells the recording of a module that is attached. */
void control_announce_module(const struct ctrace_module *module);

#endif
