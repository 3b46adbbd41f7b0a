/* The lines of `slowest` that say what a call is compared with, and where its time went. */
#ifndef CTRACE_CAUSES_TEXT_H
#define CTRACE_CAUSES_TEXT_H

#include "common/base/ansi.h"
#include "converters/analysis/slowest/slow_causes.h"

#define INDENT "      "

enum {
	LINE_COLUMNS = 100
};

/* Returns whether a figure was marked as uncertain. */
bool causes_write_text(const struct ansi *ansi, const struct kept_call *call,
		       const struct explanation *explanation);

#endif
