/* The rate at which this processor really runs, which is not that of its time-stamp counter. */
#ifndef CTRACE_CLOCK_RATE_H
#define CTRACE_CLOCK_RATE_H

#include <stdint.h>

/* In hertz. Takes about a millisecond. */
uint64_t clock_rate_measure(void);

#endif
