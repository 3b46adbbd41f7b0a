/* Finds the function that one of the kernel's timer samples (buffers_format.h) belongs to. */
#ifndef CTRACE_TIMER_SAMPLES_H
#define CTRACE_TIMER_SAMPLES_H

#include "common/format/buffers_format.h"
#include "runtime/store/sites.h"

struct timer_share {
	struct code_owner owner;
	uint32_t time_ns;     /* 0 if there is no owner */
	uint32_t counting_ns; /* what belongs to the code that counts calls */
};

/* A library's time belongs to its nearest caller that has probes. Needs the masked path. */
struct timer_share timer_sample_share(const struct sites *sites, const struct timer_sample *sample,
				      uint32_t period_ns);

#endif
