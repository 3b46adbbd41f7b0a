/*
 * The table of output formats, and the table of their options. `ctrace export` and the Babeltrace
 * sinks take their options, defaults and help from here.
 *
 *	struct format_job job = format_job_new(format_named("folded"));
 *
 *	(set job.settings, job.out and job.run)
 *	if (format_open(&job, &error) == 0 && traces_read(…, job.consumer, …) == 0)
 *		job.format->finish(&job, &error);
 *	format_close(&job);
 */
#ifndef CTRACE_FORMATS_H
#define CTRACE_FORMATS_H

#include "converters/io/output.h"
#include "converters/writers/flame/flame.h"
#include "converters/writers/report/report.h"

/* Each format reads the members that concern it. */
struct format_settings {
	uint64_t max_calls;
	enum measure weight;
	bool colour;
	struct flame_options flame; /* the format chooses the columns */
	struct report_options report;
};

enum format_option_id {
	FORMAT_OPTION_MAX_CALLS,
	FORMAT_OPTION_WEIGHT,
	FORMAT_OPTION_BRIEF,
	FORMAT_OPTION_REPORT_FORMAT,
	FORMAT_OPTION_COUNT
};

struct format_option {
	const char *name;
	const char *argument; /* its placeholder in help */
	const char *default_value;
	/* Returns 0, or -1 for a bad value. */
	int (*parse)(struct format_settings *settings, const char *value, struct error *error);
	const char *const *(*choices)(void); /* or NULL */
	const char *help;                    /* needed if `export` has the option */
	const char *alternative; /* advice for a format that lacks the option, or NULL */
};

extern const struct format_option format_options[FORMAT_OPTION_COUNT];

/* The writing of one output. */
struct format_job {
	const struct format *format;
	struct format_settings settings;
	FILE *out;
	struct run *run;
	struct consumer *consumer; /* from format_open() */
};

enum format_encoding {
	ENCODING_TEXT,
	ENCODING_BINARY,
	ENCODING_GZIP
};

struct format {
	const char *name;
	const char *export_help; /* NULL if the format has a command of its own, not `export` */
	unsigned options;        /* 1 << FORMAT_OPTION_..., for each that it takes */
	enum format_encoding encoding;
	/* Returns the consumer that takes the calls, or NULL when out of memory. */
	struct consumer *(*open)(const struct format_job *job);
	/* After reading: writes the output, or the rest of it. Returns 0 or -1. */
	int (*finish)(const struct format_job *job, struct error *error);
	void (*free)(struct consumer *consumer);
	const char *file_names[3]; /* globs for the base names that choose it, then NULL */
};

/* The first is the default of `export`. A NULL name ends the table. */
extern const struct format formats[];

/* The format must exist. */
const struct format *format_named(const char *name);

/* The format that an output's name chooses, or else the default. `path` may be NULL. */
const struct format *format_for_path(const char *path);

/* Before any writing. Returns 0, or -1 if binary data would reach a terminal. */
int format_prepare_output(const struct format *format, struct output *output, struct error *error);

/* A job with the default settings. */
struct format_job format_job_new(const struct format *format);

/* Returns 0 or -1. */
int format_open(struct format_job *job, struct error *error);

/* May be called whether or not the job was opened or finished. */
void format_close(struct format_job *job);

#endif
