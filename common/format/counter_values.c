#include "common/format/counter_values.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/format/counter_format.h"

int counter_values_read(const char *path, uint64_t *values, uint32_t count, struct error *error)
{
	/* Opening a pipe must not block. */
	int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct counter_file_header header = { 0 };

	if (descriptor < 0)
		return error_set(error, 0, "%s", strerror(errno));

	bool has_header = read(descriptor, &header, sizeof header) == sizeof header &&
			  header.magic == COUNTER_FILE_MAGIC;
	ssize_t size = MIN(count, header.count) * sizeof *values;
	bool is_whole = has_header && read(descriptor, values, size) == size;

	close(descriptor);
	return is_whole ? 0 : error_set(error, 0, "it is damaged");
}
