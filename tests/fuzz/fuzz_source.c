/* Source files, as `html --source` reads them to find where a function ends. */
#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "converters/writers/html/function_extent.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int descriptor = memfd_create("source", 0);
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", descriptor);
	struct function function = { .name = "f",
				     .source_name = "f",
				     .bare_name = "f",
				     .alias = "",
				     .path = path,
				     .flags = size % 2 ? FUNCTION_REGION : 0 };

	if (write(descriptor, data, size) < 0)
		abort();

	struct source_file *file = source_file_read(&function);

	for (function.line = 1; function.line <= MIN(file->line_count, 4); function.line++) {
		uint32_t end = function_last_line(file, &function);

		if ((end && end < function.line) || end > file->line_count)
			abort();
	}
	source_file_free(file);
	close(descriptor);
	return 0;
}
