/* The compile-time half of CTRACE_INSPECT. */
#ifndef CTRACE_INSPECT_H
#define CTRACE_INSPECT_H

void inspect_register();

#endif
