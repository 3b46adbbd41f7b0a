#include "converters/writers/calls/heap_counter.h"

#include <stdlib.h>

enum {
	ENOUGH_POINTS = 1 << 15,
	COARSEST = 63
};

static const struct process *process_of(const struct heap_change *change)
{
	return change->thread->process;
}

static int compare_changes(const void *left, const void *right)
{
	const struct heap_change *a = left;
	const struct heap_change *b = right;

	if (process_of(a) != process_of(b))
		return process_of(a)->index < process_of(b)->index ? -1 : 1;
	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

/* The peak stays a point of its own. */
static bool may_join(const struct heap_counter *counter, const struct heap_change *a,
		     const struct heap_change *b)
{
	uint64_t peak_ns = process_of(a)->peak_ns;

	return process_of(a) == process_of(b) &&
	       !((a->time_ns ^ b->time_ns) >> counter->coarseness) &&
	       (a->time_ns <= peak_ns) == (b->time_ns <= peak_ns);
}

static void append(struct heap_counter *counter, struct heap_change change)
{
	if (counter->count) {
		struct heap_change *last = &counter->changes[counter->count - 1];

		if (may_join(counter, last, &change)) {
			last->bytes += change.bytes;
			if (change.time_ns > last->time_ns)
				last->time_ns = change.time_ns;
			return;
		}
	}
	counter->changes[counter->count++] = change;
}

static void join_neighbours(struct heap_counter *counter)
{
	size_t count = counter->count;

	counter->count = 0;
	for (size_t i = 0; i < count; i++)
		append(counter, counter->changes[i]);
}

static void condense(struct heap_counter *counter)
{
	if (!counter->count)
		return;
	qsort(counter->changes, counter->count, sizeof(*counter->changes), compare_changes);
	for (join_neighbours(counter);
	     counter->count > ENOUGH_POINTS && counter->coarseness < COARSEST;
	     join_neighbours(counter))
		counter->coarseness++;
}

bool heap_counter_charge(struct heap_counter *counter, const struct thread *thread,
			 enum measure measure, int64_t amount, uint64_t time_ns)
{
	/* The heap's size cannot be told from the kept calls. */
	if (measure != MEASURE_NET || thread->process->mode & MODE_KEEPS)
		return true;
	if (counter->count == counter->capacity) {
		condense(counter);

		size_t capacity = 2 * counter->count + 64;
		struct heap_change *changes =
			reallocarray(counter->changes, capacity, sizeof(*changes));

		if (!changes)
			return false;
		counter->changes = changes;
		counter->capacity = capacity;
	}
	append(counter, (struct heap_change){ thread, time_ns, amount });
	return true;
}

void heap_counter_finish(struct heap_counter *counter)
{
	struct heap_change *changes = counter->changes;

	condense(counter);
	for (size_t i = 1; i < counter->count; i++)
		if (process_of(&changes[i]) == process_of(&changes[i - 1]))
			changes[i].bytes += changes[i - 1].bytes;
}
