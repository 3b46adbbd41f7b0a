/*
 * What the commands that read traces share: -o, --raw, the filters, the traces and the warnings.
 *
 *	struct reading reading;
 *	int status = reading_begin(&reading, &syntax, argc, argv);
 *
 *	if (status != OPTIONS_PARSED)
 *		return status;
 *	int result = reading_read(&reading, &consumer);
 *
 *	if (result == 0)
 *		write_it(reading.out, reading.run);
 *	return reading_end(&reading, result);
 */
#ifndef CTRACE_READING_H
#define CTRACE_READING_H

#include "cli/options.h"
#include "converters/analysis/filter.h"
#include "converters/io/output.h"
#include "converters/writers/formats/formats.h"

/* The choices of --format for `slowest` and `stat`. */
#define TEXT_OR_JSON ((const char *[]){ "text", "json", NULL })

struct reading {
	const char *command;
	const char *const *paths; /* ends with NULL */
	const char *output_path;  /* NULL for standard output */
	struct filter filter;
	GString *typed_filters;
	bool raw;
	bool shows_arguments;
	struct output *output;
	FILE *out;
	struct run *run; /* empty until reading_read() */
	struct error error;
};

/* Parses the command line and opens the output. Returns OPTIONS_PARSED or the exit status. */
int reading_begin(struct reading *reading, const struct syntax *syntax, int argc, char **argv);

/* Returns 0, or -1 with reading.error. A second call replaces reading.run with a new run. */
int reading_read(struct reading *reading, struct consumer *consumer);

/* Reads the traces and writes them in the job's format. Returns 0, or -1 with reading.error. */
int reading_write(struct reading *reading, struct format_job *job);

/*
 * If `result` is 0, keeps the output and prints the run's warnings on standard error. Otherwise
 * discards it and prints reading.error. Frees everything, and returns the exit status.
 */
int reading_end(struct reading *reading, int result);

#endif
