#include "runtime/session/settings.h"

#include <stdio.h>
#include <string.h>

#include "common/base/command_line.h"
#include "common/base/quantity.h"
#include "common/format/glob.h"
#include "common/format/trace_format.h"

static void *field_of(const struct record_option *option, const struct settings *settings)
{
	return (char *)settings + option->offset;
}

static int set_flag(const struct record_option *option, struct settings *settings,
		    const char *value, struct error *error)
{
	(void)value, (void)error;
	*(bool *)field_of(option, settings) = true;
	return 0;
}

static int set_size(const struct record_option *option, struct settings *settings,
		    const char *value, struct error *error)
{
	uint64_t *bytes = field_of(option, settings);

	if (parse_size(value, bytes, error))
		return -1;
	if (*bytes < option->least)
		return error_set(error, 0, "'%s' is too small: give at least %uK", value,
				 (unsigned)(option->least >> 10));
	if (option->most && *bytes > option->most)
		return error_set(error, 0, "'%s' is too large: give at most %uG", value,
				 (unsigned)(option->most >> 30));
	return 0;
}

static int set_duration(const struct record_option *option, struct settings *settings,
			const char *value, struct error *error)
{
	uint64_t *duration_ns = field_of(option, settings);

	if (parse_duration(value, duration_ns, error))
		return -1;
	return *duration_ns < option->least ? error_set(error, 0, "it must be more than 0") : 0;
}

static int set_count(const struct record_option *option, struct settings *settings,
		     const char *value, struct error *error)
{
	uint64_t count;

	if (parse_count(value, option->least, option->most, &count, error))
		return -1;
	*(uint32_t *)field_of(option, settings) = count;
	return 0;
}

static int add_globs(const struct record_option *option, struct settings *settings,
		     const char *value, struct error *error)
{
	struct globs *globs = field_of(option, settings);

	if (strlen(value) >= sizeof globs->text - globs->bytes)
		return error_set(error, 0, "the patterns take over %zu bytes", sizeof globs->text);
	for (const char *rest = value; rest;) {
		struct glob_span glob = glob_next(&rest);

		if (!glob.length)
			return error_set(error, 0, "a pattern is empty in '%s'", value);
		memcpy(globs->text + globs->bytes, glob.start, glob.length);
		globs->bytes += glob.length + 1;
	}
	return 0;
}

/* The recorder only has to time these functions. The adder finds the rule in the stream. */
static int add_keep_slow(const struct record_option *option, struct settings *settings,
			 const char *value, struct error *error)
{
	char globs[COMMAND_LINE_WORD_BYTES];
	size_t length;
	uint64_t slow_ns;

	if (parse_glob_and_duration(value, &length, &slow_ns, error))
		return -1;
	snprintf(globs, sizeof globs, "%.*s", (int)length, value);
	*(bool *)field_of(option, settings) = true;
	return add_globs(&(struct record_option){ .offset = offsetof(struct settings, time) },
			 settings, globs, error);
}

static int set_directory(const struct record_option *option, struct settings *settings,
			 const char *value, struct error *error)
{
	*(const char **)field_of(option, settings) = value;
	return *value ? 0 : error_set(error, 0, "the directory's name is empty");
}

/* pgrep, pidof and systemctl separate them in different ways. */
static int add_pids(const struct record_option *option, struct settings *settings,
		    const char *value, struct error *error)
{
	const char *separators = ", \n";
	struct pids *pids = field_of(option, settings);

	if (!value[strspn(value, separators)])
		return error_set(error, 0, "there is no process id in '%s'", value);
	for (size_t length; *(value += strspn(value, separators)); value += length) {
		char word[24];
		uint64_t pid;
		uint32_t at = 0;

		length = strcspn(value, separators);
		snprintf(word, sizeof word, "%.*s", (int)length, value);
		if (parse_count(word, 1, INT32_MAX, &pid, error))
			return -1;
		while (at < pids->count && pids->all[at] != (int)pid)
			at++;
		if (at == MAX_ATTACHED_PROCESSES)
			return error_set(error, 0, "there are over %u processes", at);
		pids->all[at] = (int)pid;
		pids->count += at == pids->count;
	}
	return 0;
}

static const char *check_pids(const struct settings *settings)
{
	if (settings->pids.count && settings->lttng_events)
		return "--pid does not go with --lttng=events, which loads LTTng into the program; "
		       "use --lttng=packed";
	if (!settings->pids.count && settings->trusts_seccomp)
		return "--trust-seccomp goes only with --pid";
	return NULL;
}

static int set_lttng(const struct record_option *option, struct settings *settings,
		     const char *value, struct error *error)
{
	int choice = parse_choice(value ?: "packed", (const char *[]){ "packed", "events", NULL },
				  error);

	(void)option;
	settings->lttng = true;
	settings->lttng_events = choice == 1;
	return choice < 0 ? -1 : 0;
}

static int set_lttng_url(const struct record_option *option, struct settings *settings,
			 const char *value, struct error *error)
{
	(void)option;
	if (strstr(value, "net://") != value && strstr(value, "net6://") != value)
		return error_set(
			error, 0,
			"'%s' is not a relay's URL; write net://HOST[:CONTROL_PORT:DATA_PORT]",
			value);
	settings->lttng = true;
	settings->lttng_url = value;
	return 0;
}

static const char *check_max_size(const struct settings *settings)
{
	if (settings->last_size > settings->max_size)
		return "--last is larger than --max-size, which would stop the recording first";
	if (settings->lttng_events && settings->max_size != SETTINGS_DEFAULT.max_size)
		return "--max-size does not go with --lttng=events: LTTng writes those itself";
	return NULL;
}

static const char *check_args(const struct settings *settings)
{
	if (settings->args.bytes && settings->summary && !settings_keep_calls(settings))
		return "--args does not go with --summary: a summary has no single calls";
	return NULL;
}

#define FIELD(name) .offset = offsetof(struct settings, name), .size = sizeof SETTINGS_DEFAULT.name

const struct record_option record_options[] = {
	{ "output", "DIR", "write the trace into DIR (default: ctrace.data)", set_directory,
	  FIELD(output), .letter = 'o', .is_record_only = true,
	  .excludes = { { "lttng-url", "the relay keeps the trace" } } },
	{ "pid", "PID", "record these running processes, until Ctrl-C", add_pids, FIELD(pids),
	  .letter = 'p', .is_record_only = true, .check = check_pids,
	  .excludes = { { "memory", "the allocator can be watched only from the start" } } },
	{ "trust-seccomp", NULL, "attach even to a process with a seccomp filter", set_flag,
	  FIELD(trusts_seccomp), .is_record_only = true },
	{ "max-size", "SIZE", "stop recording at this size (default: 4G)", set_size,
	  FIELD(max_size), .least = 4 << 10, .check = check_max_size },
	{ "delay", "TIME", "wait so long before recording", set_duration, FIELD(delay_ns) },
	{ "duration", "TIME", "stop recording after so long; the program runs on", set_duration,
	  FIELD(duration_ns), .least = 1 },
	{ "paused", NULL, "wait for 'ctrace resume' or CTRACE_RESUME()", set_flag, FIELD(paused),
	  .excludes = { { "delay", "only one of them can start the recording" } } },
	{ "buffer-size", "SIZE", "memory for calls on their way to disk (default: 64M)", set_size,
	  FIELD(buffer_size), .least = MIN_BUFFER_BYTES, .most = 4ULL << 30 },
	{ "every-call", NULL, "time every call, and count none", set_flag, FIELD(every_call) },
	{ "time", "GLOB", "always time these functions", add_globs, FIELD(time) },
	{ "args", "GLOB", "record these functions' arguments and results", add_globs, FIELD(args),
	  .check = check_args },
	{ "no-library-calls", NULL, "charge calls of libraries to their callers", set_flag,
	  FIELD(no_library_calls) },
	{ "summary", NULL, "add the calls up by call path, in bounded space", set_flag,
	  FIELD(summary),
	  .excludes = { { "last", "a summary has no older calls to drop" },
			{ "lttng", "a summary has no events to send" } } },
	{ "keep-slow", "GLOB:TIME", "add all calls up, and keep those of GLOB that take TIME",
	  add_keep_slow, FIELD(keeps_slow),
	  .excludes = { { "last", "it drops the least slow calls, not the oldest" },
			{ "lttng", "calls are sent before it is known which are slow" } } },
	{ "min-duration", "TIME", "add all calls up, and keep those that take TIME", set_duration,
	  FIELD(min_duration_ns),
	  .excludes = { { "summary", "a summary has no single calls to leave out" },
			{ "last", "old calls would be dropped before they are added up" },
			{ "lttng", "calls are sent before it is known which are short" } } },
	{ "last", "SIZE", "keep only the newest SIZE of each thread's calls", set_size,
	  FIELD(last_size), .least = 64 << 10,
	  .excludes = { { "cpu", "old context switches cannot be dropped" },
			{ "lttng", "use an LTTng snapshot session instead" } } },
	{ "memory", NULL, "count each call's allocations, leaks and part of the heap's peak",
	  set_flag, FIELD(memory) },
	{ "cpu", NULL, "split time into running, blocked and preempted", set_flag, FIELD(cpu) },
	{ "inside", "GLOB", "record only these functions and their callees", add_globs,
	  FIELD(inside) },
	{ "not-inside", "GLOB", "never record these functions or their callees", add_globs,
	  FIELD(not_inside) },
	{ "depth", "N", "record only the outermost N levels of calls", set_count, FIELD(depth),
	  .least = 1, .most = TRACE_MAX_DEPTH - 1 },
	{ "lttng", "[packed|events]", "record through a private, lossless LTTng session", set_lttng,
	  FIELD(lttng), .is_record_only = true },
	{ "lttng-url", "URL", "stream that session to an lttng-relayd", set_lttng_url,
	  FIELD(lttng_url), .is_record_only = true },
	{ 0 },
};

static const struct record_option *find_option(const char *name)
{
	for (const struct record_option *option = record_options; option->name; option++)
		if (strcmp(option->name, name) == 0)
			return option;
	return NULL;
}

static bool is_in_effect(const struct record_option *option, const struct settings *settings)
{
	return memcmp(field_of(option, settings), field_of(option, &SETTINGS_DEFAULT),
		      option->size) != 0;
}

static int check_option(const struct record_option *option, const struct settings *settings,
			struct error *error)
{
	const char *complaint = option->check ? option->check(settings) : NULL;

	for (size_t i = 0; i < sizeof option->excludes / sizeof *option->excludes; i++) {
		const struct exclusion *other = &option->excludes[i];

		if (other->name && is_in_effect(find_option(other->name), settings) &&
		    is_in_effect(option, settings))
			return error_set(error, 0, "--%s does not go with --%s: %s", option->name,
					 other->name, other->reason);
	}
	return complaint ? error_set(error, 0, "%s", complaint) : 0;
}

/* getopt_long() would disturb the traced program's own use of it. */
static int take_option(struct settings *settings, char *word, const char **rest,
		       struct error *error)
{
	char *value = word;
	const char *name = strsep(&value, "=");
	const struct record_option *option =
		strncmp(name, "--", 2) == 0 ? find_option(name + 2) : NULL;
	struct error cause;

	if (!option)
		return error_set(error, 0, "unknown option '%s'", name);
	if (option->is_record_only)
		return error_set(error, 0, "%s works only on the command line of 'ctrace record'",
				 name);
	if (value && !option->argument)
		return error_set(error, 0, "%s takes no value", name);
	if (!value && option->argument && *option->argument != '[') {
		int found = command_line_next_word(rest, word, error);

		if (found <= 0)
			return found ? -1 : error_set(error, 0, "--%s needs a value", option->name);
		value = word;
	}
	if (option->parse(option, settings, value, &cause))
		return error_set(error, 0, "--%s: %s", option->name, cause.message);
	return 0;
}

int settings_parse(struct settings *settings, const char *text, struct error *error)
{
	char word[COMMAND_LINE_WORD_BYTES];
	int result;

	while ((result = command_line_next_word(&text, word, error)) > 0)
		if (take_option(settings, word, &text, error))
			return -1;
	for (const struct record_option *option = record_options; !result && option->name; option++)
		result = check_option(option, settings, error);
	settings->summary |= settings_keep_calls(settings);
	return result;
}
