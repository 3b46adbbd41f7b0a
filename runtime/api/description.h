/* Tells a run what it must know of a session, but for its calls. */
#ifndef CTRACE_API_DESCRIPTION_H
#define CTRACE_API_DESCRIPTION_H

#include "converters/model/run.h"
#include "runtime/api/session.h"

/* Each returns NULL when out of memory. */
struct process_state *describe_process(struct run *run, const struct session *session);
const struct site *describe_site(struct run *run, const struct session *session,
				 const struct event_site *site);

/* After the calls: adds the totals and the warnings. */
void describe_outcome(struct run *run, const struct session *session);

uint64_t duration_ns(uint64_t ticks);

/* Since the session began, and no later than its end. */
uint64_t session_time_ns(const struct session *session, uint64_t ticks);

#endif
