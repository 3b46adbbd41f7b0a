#include "converters/writers/calls/flows.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/array.h"

bool flows_add(struct flows *flows, const struct thread *thread, uint64_t time_ns,
	       const struct event *event)
{
	struct flow_step step = { thread, time_ns, .scope = flow_scope(thread, event) };

	if (!array_make_room(&flows->steps, flows->count, sizeof step))
		return false;
	snprintf(step.id, sizeof step.id, "%.*s", (int)sizeof step.id - 1, event->value);
	flows->steps[flows->count++] = step;
	return true;
}

static int compare_requests(const struct flow_step *a, const struct flow_step *b)
{
	return a->scope != b->scope ? (a->scope < b->scope ? -1 : 1) : strcmp(a->id, b->id);
}

static int compare_steps(const void *left, const void *right)
{
	const struct flow_step *a = left, *b = right;

	return compare_requests(a, b) ?: (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

void flows_finish(struct flows *flows)
{
	struct flow_step *steps = flows->steps;
	uint32_t flow = 0;

	if (flows->count)
		qsort(steps, flows->count, sizeof *steps, compare_steps);
	for (size_t i = 0; i < flows->count; i++) {
		steps[i].is_first = !i || steps[i - 1].is_last;
		steps[i].is_last =
			i + 1 == flows->count || compare_requests(&steps[i], &steps[i + 1]);
		steps[i].flow = flow += steps[i].is_first;
	}
}
