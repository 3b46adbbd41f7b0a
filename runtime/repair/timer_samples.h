/* Finds the function that one of the kernel's timer samples (counter_format.h) belongs to. */
#ifndef CTRACE_TIMER_SAMPLES_H
#define CTRACE_TIMER_SAMPLES_H

#include "common/format/counter_format.h"
#include "runtime/store/sites.h"

/*
 * A library's time belongs to its nearest caller that has probes. The body is NULL if that is not
 * known, or if a probe or the runtime was running. Needs the masked path.
 */
struct code_owner timer_sample_owner(const struct sites *sites, const struct timer_sample *sample);

#endif
