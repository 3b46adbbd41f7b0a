/* An empty function with probes as the plugin writes them, for probe_cost.c to time. */
#ifndef CTRACE_CALIBRATION_CALL_H
#define CTRACE_CALIBRATION_CALL_H

#include "common/abi/probe_abi.h"

extern struct ctrace_hooks calibration_hooks __attribute__((visibility("hidden")));
extern struct ctrace_body calibration_body __attribute__((visibility("hidden")));

void calibration_call(void) __attribute__((visibility("hidden")));

#endif
