#include "converters/model/measure.h"

const char *const measure_names[MEASURE_COUNT + 1] = {
	"time",    "calls",        "allocated", "leaked",    "net", "running",
	"blocked", "instructions", "freed",     "preempted", NULL,
};

static const char with_memory[] = "'ctrace record --memory'";

static const char *how_to_record(enum measure measure)
{
	switch (measure) {
	case MEASURE_RUNNING:
	case MEASURE_BLOCKED:
	case MEASURE_PREEMPTED:
		return "'ctrace record --cpu'";
	case MEASURE_INSTRUCTIONS:
		return "code compiled with -fplugin-arg-ctrace-instructions";
	default:
		return with_memory;
	}
}

int measure_require(const struct run *run, enum measure measure, struct error *error)
{
	if (run->measures & 1U << measure)
		return 0;
	for (uint32_t i = 0; i < run->process_count; i++)
		if (run->processes[i]->mode & MODE_MEMORY_UNSEEN &&
		    how_to_record(measure) == with_memory)
			return error_set(error, 0,
					 "the trace does not have the measure '%s': the allocator "
					 "of %s could not be watched",
					 measure_names[measure], run->processes[i]->program);
	return error_set(error, 0, "the trace does not have the measure '%s', which takes %s",
			 measure_names[measure], how_to_record(measure));
}
