#include "converters/streams/counters.h"

#include <limits.h>
#include <stdio.h>

#include "common/base/array.h"
#include "common/format/counter_format.h"
#include "common/format/counter_values.h"

/* Years of calls, and few enough that sums cannot overflow. */
#define MAX_COUNTED_CALLS (1ULL << 56)

void counters_switch(struct counters *counters, bool is_on)
{
	if (!is_on)
		counters->count = 0;
	counters->is_on = is_on;
}

const char *counters_define(struct counters *counters, uint32_t number,
			    const struct arc_counter *counter)
{
	if (!counters->is_on || number >= MAX_COUNTERS)
		return "a counter lies outside its file";
	for (; counters->count <= number; counters->count++) {
		if (!array_make_room(&counters->all, counters->count, sizeof *counter))
			return "out of memory";
		counters->all[counters->count] = (struct arc_counter){ 0 };
	}
	counters->all[number] = *counter;
	return NULL;
}

const char *counters_update(struct counters *counters, struct tracker *tracker, uint32_t number,
			    uint64_t value)
{
	if (number >= counters->count || !counters->all[number].site)
		return "a count is of an unknown counter";

	struct arc_counter *counter = &counters->all[number];
	uint64_t calls = value - counter->value;

	if (value < counter->value || calls > MAX_COUNTED_CALLS - counters->calls)
		return "a count is out of range";
	counter->value = value;
	counters->calls += calls;
	tracker_count(tracker, counter, calls, counters->unit_ps);
	return NULL;
}

void counters_take_file(struct counters *counters, struct tracker *tracker, const char *folder,
			uint32_t stream, struct run *run)
{
	char path[PATH_MAX];
	struct error cause;

	if (!counters->count)
		return;
	snprintf(path, sizeof path, "%s/" COUNTER_FILE_PREFIX "%u", folder, stream);

	uint64_t *values = calloc(counters->count, sizeof *values);
	int result = values ? counter_values_read(path, values, counters->count, &cause)
			    : error_set(&cause, 0, "out of memory");

	/* The file may be older than the stream. */
	for (uint32_t i = 0; values && result == 0 && i < counters->count; i++)
		if (counters->all[i].site && values[i] > counters->all[i].value &&
		    counters_update(counters, tracker, i, values[i]))
			result = error_set(&cause, 0, "it is damaged");
	if (result < 0)
		run_lose(run, "cannot read %s (%s), so the last counted calls are missing", path,
			 cause.message);
	free(values);
}
