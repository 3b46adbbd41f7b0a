#include "common/format/counter_values.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "common/format/counter_format.h"

int counter_values_read(const char *path, uint32_t stream, uint64_t *values, uint32_t count,
			struct error *error)
{
	/* Opening a pipe must not block. */
	int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	ssize_t size = count * sizeof *values;
	struct counter_header header;

	if (descriptor < 0)
		return error_set(error, 0, "%s", strerror(errno));

	/* The values come first: if the file is still this stream's afterwards, so were they. */
	bool is_whole = pread(descriptor, values, size, sizeof header) == size;
	bool has_header = pread(descriptor, &header, sizeof header, 0) == sizeof header &&
			  header.magic == COUNTER_FILE_MAGIC;

	close(descriptor);
	if (!has_header || (header.stream == stream && !is_whole))
		return error_set(error, 0, "it is damaged");
	return header.stream == stream;
}
