/* Phrases that several outputs share. */
#ifndef CTRACE_WORDING_H
#define CTRACE_WORDING_H

#include "converters/core/run.h"
#include "converters/core/units.h"

/* "ns", "bytes" or "count" */
const char *wording_unit(enum measure measure);

/* "1.23 ms", "-75.0 KiB", "3,000" */
struct units wording_amount(enum measure measure, int64_t amount);

/* The same, with "+" before what is positive. */
struct units wording_change(enum measure measure, int64_t change);

/* "wall-clock time, without the probes' cost". */
const char *wording_measure(const struct run *run, enum measure measure);

/* The first command line, and how many programs ran if several did, as a string to g_free(). */
char *wording_title(const struct run *run);

/* At most `characters` of the text, ending in "…" if it was cut, as a string to g_free(). */
char *wording_cut(const char *text, size_t characters);

/* "Map::find" and "find" for "int ns::Map<int>::find<K>(K)", to g_strfreev(). None for a C name. */
char **wording_shorter_names(const struct function *function);

#endif
