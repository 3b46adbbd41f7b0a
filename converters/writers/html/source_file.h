/* A source file as it is on the disk now. */
#ifndef CTRACE_SOURCE_FILE_H
#define CTRACE_SOURCE_FILE_H

#include "converters/model/run.h"

struct source_file {
	char **lines; /* without their endings; NULL if it cannot be read */
	uint32_t line_count;
	const char *problem; /* why it cannot */
	uint32_t hashes[2];  /* if it was compiled itself, and if it was included */
};

/* Reads the file where it was compiled, or else the very same under the working directory. */
struct source_file *source_file_read(const struct function *function);
void source_file_free(void *file);

/* Whether the file is known to be the one that the function was compiled from. */
static inline bool source_file_has(const struct source_file *file, const struct function *function)
{
	return file->lines && (function->source_hash == file->hashes[0] ||
			       function->source_hash == file->hashes[1]);
}

#endif
