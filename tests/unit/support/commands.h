/* The summing commands, from reading to writing, without their command lines. */
#ifndef CTRACE_COMMANDS_H
#define CTRACE_COMMANDS_H

#include "converters/analysis/filter/filter.h"
#include "converters/writers/report/report.h"

struct way {
	const char *paths[3]; /* ends with NULL; diff needs two */
	const struct filter *filter;
	bool raw;
	bool in_shards; /* one for each stream */
	enum profile_by by;
	enum report_format format;
	struct run *run; /* command_output() makes it */
};

typedef void command(FILE *out, const struct way *way);

/* slowest is about `query`. */
command command_report, command_flame, command_folded, command_page, command_diff, command_slowest,
	command_standouts, command_info, command_workload;

/* What it writes, and then the warnings, to free(). */
char *command_output(command *write, struct way way);

void command_read(const struct way *way, struct consumer *consumer);

#endif
