#include "converters/writers/calls/heap_counter.h"

#include <stdlib.h>

enum {
	ENOUGH_POINTS = 1 << 15,
	COARSEST = 63
};

static const struct process *process_of(const struct heap_change *change)
{
	return change->lane->thread->process;
}

static int compare_changes(const void *left, const void *right)
{
	const struct heap_change *a = left;
	const struct heap_change *b = right;

	if (process_of(a) != process_of(b))
		return process_of(a)->index < process_of(b)->index ? -1 : 1;
	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static void append(struct heap_counter *counter, struct heap_change change)
{
	if (counter->count) {
		struct heap_change *last = &counter->changes[counter->count - 1];

		if (process_of(last) == process_of(&change) &&
		    !((last->time_ns ^ change.time_ns) >> counter->coarseness)) {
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

bool heap_counter_add(struct heap_counter *counter, const struct heap_change *change)
{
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
	append(counter, *change);
	return true;
}

void heap_counter_write(struct heap_counter *counter, struct json *json)
{
	int64_t bytes = 0;

	condense(counter);
	for (size_t i = 0; i < counter->count; i++) {
		const struct heap_change *change = &counter->changes[i];

		if (i && process_of(change) != process_of(change - 1))
			bytes = 0;
		bytes += change->bytes;
		json_line(json);
		json_begin_object(json, NULL);
		json_text(json, "ph", "C");
		json_verbatim(json, change->lane->members, change->lane->members_size);
		json_thousandths(json, "ts", change->time_ns);
		json_text(json, "name", "heap");
		json_begin_object(json, "args");
		json_signed(json, "bytes", bytes);
		json_end_object(json);
		json_end_object(json);
	}
}

void heap_counter_clear(struct heap_counter *counter)
{
	free(counter->changes);
	*counter = (struct heap_counter){ 0 };
}
