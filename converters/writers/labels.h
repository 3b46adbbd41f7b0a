/* Phrases that several outputs share. */
#ifndef CTRACE_LABELS_H
#define CTRACE_LABELS_H

#include <glib.h>
#include <stdio.h>

#include "common/base/ansi.h"
#include "common/base/units.h"
#include "converters/model/run.h"

/* Completes "It has ...", for each doubt but DOUBT_NONE. */
extern const char *const label_doubts[DOUBT_COUNT];

/* "1.23 ms", "-75.0 KiB", "3,000" */
struct units label_amount(enum measure measure, int64_t amount);

/* The same, with "+" before what is positive. */
struct units label_change(enum measure measure, int64_t change);

/* "wall-clock time, without the probes' cost". */
const char *label_measure(const struct run *run, enum measure measure);

/* The text, with ~ before it if `is_marked`. */
struct units label_marked(struct units plain, bool is_marked);

/* "1.23 ms", or "~1.23 ms" if there is a doubt. */
struct units label_time(uint64_t ns, enum doubt doubt);

/* "3,000", or "~3,000" for an estimate. */
struct units label_calls(uint64_t calls, bool is_estimate);

/* Prints a line if `what` may be missing from the trace, and one that names any filters. */
void label_print_caveats(const struct ansi *ansi, const struct run *run, const char *what);

/* The text escaped for a terminal, as a string to g_free(). */
char *label_escape(const char *text);

/* The first program, and how many ran if several did, as a string to g_free(). */
char *label_title(const struct run *run, bool with_arguments);

/* At most `characters` of the text, ending in "…" if it was cut, as a string to g_free(). */
char *label_cut(const char *text, size_t characters);

/* "Map::find" and "find" for "int ns::Map<int>::find<K>(K)", to g_strfreev(). None for a C name. */
char **label_shorter_names(const struct function *function);

#endif
