/* Begins a recording that `ctrace record -p` has asked for. It runs in a probe. */
#ifndef CTRACE_ATTACH_H
#define CTRACE_ATTACH_H

#include "runtime/session/attach_order.h"

attach_entry attach_begin, attach_begin_aside;

/* Runs `entry` on a stack of its own, since the probe's may be small. */
long attach_run_aside(attach_entry *entry, const struct attach_head *head,
		      struct attach_anchor *anchor);

/* NULL if the order is of another version. */
const struct attach_order *attach_order_of(const struct attach_head *head);

#endif
