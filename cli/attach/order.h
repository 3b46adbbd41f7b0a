/* Fills the segment from which a process takes its runtime and its orders. */
#ifndef CTRACE_ATTACH_ORDER_SEGMENT_H
#define CTRACE_ATTACH_ORDER_SEGMENT_H

#include "cli/attach/target.h"
#include "runtime/session/attach_order.h"

/*
 * `common` has all but the head and what is particular to the process. The segment lasts as long as
 * this process. Returns 0 or -1.
 */
int order_create(struct target *target, const struct attach_order *common, const char *image_path,
		 struct ctrace_segment *segment, struct error *error);

/* Lets the process map a segment, whatever user it runs as. */
void order_share_segment(const struct target *target, int id);

#endif
