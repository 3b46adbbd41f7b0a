/* What the user asks of a report. */
#ifndef CTRACE_REPORT_OPTIONS_H
#define CTRACE_REPORT_OPTIONS_H

#include "converters/analysis/profile.h"

enum report_format {
	REPORT_TEXT,
	REPORT_CSV,
	REPORT_JSON
};

/* As users type them, followed by NULL. */
extern const char *const report_format_names[];

enum report_sort {
	SORT_SELF,
	SORT_TOTAL,
	SORT_NAME,
	SORT_MAX,
	SORT_P99,
	SORT_MEASURE
};

/* gprof's symbol specifications: see symbols.h. Each list may be NULL. */
struct symbol_choice {
	GPtrArray *only;
	GPtrArray *without;
};

/* All zero gives gprof's default. */
struct report_options {
	enum report_format format;
	enum profile_by by; /* the kind of profile to make for the report */
	enum report_sort sort;
	enum measure sort_measure;
	uint64_t top;    /* rows in a table; 0 for all */
	bool for_people; /* gprof's tables may then have what its parsers cannot read */
	bool brief;
	bool spread; /* in place of the flat profile */
	bool with_unused;
	bool without_flat;
	bool without_graph;
	struct symbol_choice flat;
	struct symbol_choice graph;
};

/* gprof's flat profile has no total time to show that order by, but scripts count on its layout. */
static inline bool report_has_spread(const struct report_options *options)
{
	return options->spread || (options->sort == SORT_TOTAL && options->for_people);
}

#endif
