#include "converters/core/measure.h"

const char *const measure_names[MEASURE_COUNT + 1] = {
	"time", "calls", "allocated", "leaked", "net", "running", "blocked", "instructions", NULL,
};

static const char *how_to_record(enum measure measure)
{
	switch (measure) {
	case MEASURE_RUNNING:
	case MEASURE_BLOCKED:
		return "'ctrace record --cpu'";
	case MEASURE_INSTRUCTIONS:
		return "code compiled with -fplugin-arg-ctrace-instructions";
	default:
		return "'ctrace record --memory'";
	}
}

int measure_require(const struct run *run, enum measure measure, struct error *error)
{
	if (run->measures & 1U << measure)
		return 0;
	return error_set(error, 0, "the trace does not have the measure '%s', which takes %s",
			 measure_names[measure], how_to_record(measure));
}
