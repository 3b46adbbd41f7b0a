#include "converters/streams/counter_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/format/counter_format.h"

static const char damaged[] = "it is damaged";

/* Returns NULL, or what is wrong. */
static const char *take_values(int descriptor, uint32_t stream, struct decoder *decoder)
{
	ssize_t size = decoder_counter_limit(decoder) * sizeof(uint64_t);
	uint64_t *values = malloc(size);
	struct counter_header header;
	const char *fault = NULL;

	if (!values)
		return strerror(errno);

	/* The values come first: if the file is still this stream's afterwards, so were they. */
	bool is_whole = pread(descriptor, values, size, sizeof header) == size;

	if (pread(descriptor, &header, sizeof header, 0) != sizeof header ||
	    header.magic != COUNTER_FILE_MAGIC ||
	    (header.stream == stream && !(is_whole && decoder_take_counters(decoder, values))))
		fault = damaged;
	free(values);
	return fault;
}

void counter_file_take(const char *folder, uint32_t stream, struct decoder *decoder,
		       struct run *run)
{
	uint32_t number = decoder_counter_file(decoder);
	char path[PATH_MAX];

	if (number == TRACE_NO_COUNTER_FILE || !decoder_counter_limit(decoder))
		return;
	snprintf(path, sizeof path, "%s/" COUNTER_FILE_PREFIX "%u", folder, number);

	/* Opening a pipe must not block. */
	int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	const char *fault =
		descriptor < 0 ? strerror(errno) : take_values(descriptor, stream, decoder);

	if (descriptor >= 0)
		close(descriptor);
	if (fault)
		run_lose(run, "cannot read %s (%s), so the last counted calls are missing", path,
			 fault);
}
