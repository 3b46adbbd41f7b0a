/* The lines of `slowest` that say what a call is compared with, and where its time went. */
#ifndef CTRACE_CAUSES_TEXT_H
#define CTRACE_CAUSES_TEXT_H

#include "common/base/ansi.h"
#include "converters/analysis/slowest/slow_causes.h"

#define INDENT "      "

enum {
	LINE_COLUMNS = 100
};

/* For a function that only leads to the one that matters: its label, or less without parameters. */
const char *label_in_passing(const struct function *function);

/* Returns whether a figure was marked as uncertain. */
bool causes_write_text(const struct ansi *ansi, const struct kept_call *call,
		       const struct explanation *explanation);

#endif
