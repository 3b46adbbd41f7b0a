/*
 * A source file's path in descriptors and records. A relative path is stored as DIRECTORY/.//PATH,
 * with the compiler's working directory. Users see PATH; the directory tells apart files of the
 * same name.
 */
#ifndef CTRACE_SOURCE_PATH_H
#define CTRACE_SOURCE_PATH_H

#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SOURCE_PATH_JOINT "/.//"

static inline const char *source_path_as_given(const char *path)
{
	const char *joint = strstr(path, SOURCE_PATH_JOINT);

	return joint ? joint + strlen(SOURCE_PATH_JOINT) : path;
}

/* Removes ".", ".." and doubled slashes, in place, so that one file has one path. */
void source_path_normalise(char *path);

#ifdef __cplusplus
}
#endif

#endif
