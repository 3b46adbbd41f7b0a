/* What the plugin needs to know about the target processor. */
#ifndef CTRACE_PLUGIN_MACHINE_H
#define CTRACE_PLUGIN_MACHINE_H

#include "plugin/base/gcc_api.h"

/* Whether the runtime can read a call's or a jump's target from the instruction itself. */
extern const bool machine_decodes_branches;

/* The distance from the stack pointer at a call up to the current function's CFA. */
poly_int64 machine_frame_bytes();

/* Writes `text` to the output file. On x86-64 it is in AT&T syntax, whatever -masm says. */
void machine_write_assembly(const std::string &text);

#endif
