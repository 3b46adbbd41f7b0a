/* An observer's place in a recording, which is its working directory. */
#ifndef CTRACE_ROLE_LOCK_H
#define CTRACE_ROLE_LOCK_H

#include <stdbool.h>

#include "common/base/error.h"
#include "common/format/observer_format.h"
#include "common/format/trace_format.h"

struct post {
	int meeting_place;           /* OBSERVER_FILE */
	struct trace_status *status; /* mapped */
};

/* Returns 1, or 0 if another observer has the role, or -1. */
int post_take(struct post *post, const char *folder, int64_t role, struct error *error);

/* Tells whoever started this process why it failed, or with "" that it is at work. */
void post_answer(const char *trouble);

/* Whether nobody is left to watch. Newcomers then wait until this process has ended. */
bool post_is_deserted(const struct post *post);

uint64_t monotonic_ns(void);

#endif
