#include "converters/core/measure.h"

const char *const measure_names[MEASURE_COUNT + 1] = {
	"time", "calls", "allocated", "leaked", "net", "running", "blocked", "instructions", NULL,
};

int measure_require(const struct run *run, enum measure measure, struct error *error)
{
	if (run->measures & 1U << measure)
		return 0;
	return error_set(error, 0, "the trace does not have the measure '%s'",
			 measure_names[measure]);
}
