/* Gives wall-clock time to the paths that a recording's threads are running on. */
#ifndef CTRACE_SAMPLER_H
#define CTRACE_SAMPLER_H

#include "helpers/observer/role_lock.h"

/* Answers, and returns once the post is deserted. */
void sampler_run(const struct post *post);

#endif
