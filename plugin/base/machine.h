/* What differs between the tuned probe for x86-64 and the portable one. */
#ifndef CTRACE_MACHINE_H
#define CTRACE_MACHINE_H

#include "plugin/probes/descriptors.h"

/* Returns why this target or these compiler options allow no probes, or NULL. */
const char *machine_objection();

/* Registers the passes that put probes in. */
void machine_register_probes();

/* From the stack pointer at a call up to where it was at the call of the current function. */
poly_int64 machine_frame_bytes();

/* Adds the compiler's own assembly to the file, whatever dialect the user has chosen. */
void machine_write_assembly(const std::string &text);

#endif
