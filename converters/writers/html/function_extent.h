/* Finds where a function of C or C++ ends, by its braces. In doubt it takes less. */
#ifndef CTRACE_FUNCTION_EXTENT_H
#define CTRACE_FUNCTION_EXTENT_H

#include "converters/writers/html/source_file.h"

/* The last line of a function or region, or 0 if it has no text, as when the compiler made it. */
uint32_t function_last_line(const struct source_file *file, const struct function *function);

#endif
