/*
 * The options of a recording. One table serves the command line of `ctrace record`, its --help,
 * and CTRACE_OPTIONS, in which `record` passes the options on to the runtime.
 */
#ifndef CTRACE_SETTINGS_H
#define CTRACE_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/base/error.h"

#define OUTPUT_VARIABLE "CTRACE_OUTPUT"
#define OPTIONS_VARIABLE "CTRACE_OPTIONS"
#define LTTNG_VARIABLE "CTRACE_LTTNG"

/* Patterns, one after another. Each ends with a zero byte. */
struct globs {
	size_t bytes;
	char text[2048];
};

enum {
	MAX_ATTACHED_PROCESSES = 256
};

struct pids {
	uint32_t count;
	int all[MAX_ATTACHED_PROCESSES];
};

struct settings {
	uint64_t max_size;
	uint64_t last_size; /* 0 to keep all */
	uint64_t min_duration_ns;
	uint64_t buffer_size;
	uint64_t delay_ns;
	uint64_t duration_ns; /* 0 for no limit */
	uint32_t depth;       /* 0 for no limit */
	bool paused;
	bool every_call;
	bool no_library_calls;
	bool keeps_slow;
	bool summary; /* settings_parse() sets it for settings_keep_calls() too */
	bool memory;
	bool cpu;
	struct globs time;
	struct globs args;
	struct globs inside;
	struct globs not_inside;

	/* Only `record` sets these. */
	const char *output;
	const char *lttng_url;
	struct pids pids;
	bool trusts_seccomp;
	bool lttng;
	bool lttng_events; /* one event for each entry and exit, instead of packed events */
};

#define SETTINGS_DEFAULT ((struct settings){ .max_size = 4ULL << 30, .buffer_size = 64 << 20 })

enum {
	MIN_BUFFER_BYTES = 1 << 20,
	/* Under a limit on addresses, the buffers take at most this part, and so do counters. */
	ADDRESS_SPACE_SHARE = 16,
};

/* Under --last, a thread keeps so many streams of about this size, with the one being written. */
enum {
	LAST_STREAMS = 4
};

static inline uint64_t settings_last_share(const struct settings *settings)
{
	return settings->last_size / LAST_STREAMS & -4096;
}

/* Whether some single calls are kept beside a summary. */
static inline bool settings_keep_calls(const struct settings *settings)
{
	return settings->keeps_slow || settings->min_duration_ns;
}

/* Amounts and filters need every call. */
static inline bool settings_allow_counting(const struct settings *settings)
{
	return !settings->every_call && !settings->memory && !settings->depth &&
	       !settings->inside.bytes && !settings->not_inside.bytes;
}

struct record_option {
	const char *name;     /* without dashes; NULL ends the table */
	const char *argument; /* "SIZE"; in brackets if it is optional; NULL if there is none */
	const char *help;
	/* `value` is NULL if none was given. Returns 0 or -1. */
	int (*parse)(const struct record_option *option, struct settings *settings,
		     const char *value, struct error *error);
	/* Its field in struct settings. The option is in effect if the field is not the default. */
	size_t offset, size;
	uint64_t least, most; /* limits of a number */
	char letter;          /* of the short option, or 0 */
	bool is_record_only;  /* not accepted in CTRACE_OPTIONS */
	/* The options that this one does not go with. Only one of a pair lists the other. */
	struct exclusion {
		const char *name;
		const char *reason;
	} excludes[4];
	/* For rules that depend on values: returns the complaint, or NULL. May itself be NULL. */
	const char *(*check)(const struct settings *settings);
};

extern const struct record_option record_options[];

/*
 * Splits `text` into words as a shell would, and applies them to `settings`, which must be
 * initialised. Then checks that all the options in effect go together. Returns 0 or -1.
 */
int settings_parse(struct settings *settings, const char *text, struct error *error);

#endif
