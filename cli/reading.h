/* What the commands that read traces share: -o, --raw, the filters, the traces and the warnings. */
#ifndef CTRACE_READING_H
#define CTRACE_READING_H

#include "cli/command.h"
#include "cli/options.h"
#include "converters/analysis/filter/filter.h"
#include "converters/io/output.h"
#include "converters/writers/formats/formats.h"

/* A list of one trace, for a command that is given none. */
extern const char *const reading_default_paths[];

/* --format, for the commands that write text or JSON. */
struct option_spec reading_format_option(int *wants_json);

struct reading {
	const char *command;
	const char *const *paths; /* ends with NULL */
	const char *output_path;  /* NULL for standard output */
	struct filter filter;
	GString *typed_filters;
	int shows_whole_names;
	bool raw;
	bool shows_idle;
	bool skips_pager;
	bool shows_arguments;
	struct output *output;
	FILE *out;
	struct run *run; /* empty until reading_read() */
	struct error error;
};

/*
 * Parses the command line, opens the output and calls `action`, which returns 0, or -1 with
 * reading.error. After a success it keeps the output, and after a failure it discards it and prints
 * the error. It also prints the run's warnings. Returns the exit status.
 */
int reading_run(const struct syntax *syntax, int argc, char **argv,
		int (*action)(struct reading *reading, void *request), void *request);

/* Returns 0, or -1 with reading.error. A second call replaces reading.run with a new run. */
int reading_read(struct reading *reading, struct consumer *consumer);

/* Hands reading.run over, and makes ready for a reading of other traces or by another consumer. */
struct run *reading_take_run(struct reading *reading);

/* Returns -1 with reading.error if a picture would be spilled on the terminal. */
int reading_require_file(struct reading *reading, const char *ending);

/* After reading: see lock_holders.h. Returns 0, or -1 with reading.error. */
int reading_find_holders(struct reading *reading, const GPtrArray *waits);

/* An action that reads the traces, and writes them as a struct format_job says. */
int reading_write(struct reading *reading, void *format_job);

#endif
