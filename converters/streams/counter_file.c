#include "converters/streams/counter_file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/format/counter_format.h"
#include "common/format/counter_values.h"

void counter_file_take(const char *folder, uint32_t stream, struct decoder *decoder,
		       struct run *run)
{
	uint32_t number = decoder_counter_file(decoder), count = decoder_counter_limit(decoder);
	char path[PATH_MAX];
	struct error cause;

	if (number == TRACE_NO_COUNTER_FILE || !count)
		return;
	snprintf(path, sizeof path, "%s/" COUNTER_FILE_PREFIX "%u", folder, number);

	uint64_t *values = calloc(count, sizeof *values);
	int result = values ? counter_values_read(path, stream, values, count, &cause)
			    : error_set(&cause, 0, "out of memory");

	if (result > 0 && !decoder_take_counters(decoder, values))
		result = error_set(&cause, 0, "it is damaged");
	if (result < 0)
		run_lose(run, "cannot read %s (%s), so the last counted calls are missing", path,
			 cause.message);
	free(values);
}
