/* Paths and contents of files. */
#ifndef CTRACE_PLUGIN_FILES_H
#define CTRACE_PLUGIN_FILES_H

#include "plugin/base/gcc_api.h"

/* Returns "" unless `path` is a readable regular file. */
std::string file_read(const char *path);

std::string without_byte_order_mark(std::string text);

std::string real_path(const char *path);

std::string path_beside_plugin(const char *file);

/* Applies prefix maps, and adds the compiler's directory to a relative path; see source_path.h. */
std::string source_path_for_trace(const char *path);

#endif
