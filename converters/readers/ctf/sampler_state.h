/* What a recording's folder says of its sampler. */
#ifndef CTRACE_CTF_SAMPLER_STATE_H
#define CTRACE_CTF_SAMPLER_STATE_H

#include "common/format/observer_format.h"

/* How many samplers have begun and finished. One that is still running counts as finished. */
struct sampler_state sampler_state_read(const char *folder);

#endif
