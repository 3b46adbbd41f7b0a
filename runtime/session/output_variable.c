/*
 * In `CTRACE_OUTPUT=out sh -c './a; cd sub; ../b'` the shell has no probes, so nothing tells b in
 * which directory the shell started. The origin is the outermost ancestor that was started with the
 * variable. Its first probed descendant records relative to the origin's working directory, and
 * leaves a marker file that names the origin. Later descendants look for that marker in the
 * directories where the origin may have been.
 */
#include "runtime/session/output_variable.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/session/settings.h"
#include "runtime/sys/kernel.h"
#include "runtime/sys/proc.h"

#define OUTPUT_ASSIGNMENT OUTPUT_VARIABLE "="

enum {
	MAX_ENVIRONMENT_BYTES = 1 << 20,
	MAX_ANCESTORS = 64
};

static char assignment[sizeof OUTPUT_ASSIGNMENT + 2 * PATH_MAX] = OUTPUT_ASSIGNMENT;
static char *const resolved = assignment + sizeof OUTPUT_ASSIGNMENT - 1;
static char marker_name[64];
static bool needs_marker;

/* Returns the value that a variable had when `pid` started, or "". It points into `buffer`. */
static const char *initial_value(int pid, const char *prefix, char *buffer)
{
	char path[32];

	snprintf(path, sizeof path, "/proc/%d/environ", pid);

	long bytes = kernel_read_text(path, buffer, MAX_ENVIRONMENT_BYTES);

	for (long at = 0; at < bytes; at += (long)strlen(buffer + at) + 1)
		if (strncmp(buffer + at, prefix, strlen(prefix)) == 0)
			return buffer + at + strlen(prefix);
	return "";
}

static char *directory_of(int pid, char *buffer)
{
	char path[32];

	snprintf(path, sizeof path, "/proc/%d/cwd", pid);

	long length = kernel_call(SYS_readlinkat, AT_FDCWD, path, buffer, PATH_MAX - 1);

	buffer[length < 0 ? 0 : length] = 0;
	return buffer;
}

static int find_origin(const char *value, char *buffer)
{
	int origin = (int)kernel_call(SYS_getpid);

	for (int i = 0; i < MAX_ANCESTORS; i++) {
		int parent = proc_stat_of(origin).parent;

		if (strcmp(initial_value(parent, OUTPUT_ASSIGNMENT, buffer), value) != 0)
			break;
		origin = parent;
	}
	return origin;
}

static bool resolve_from(const char *base, const char *value)
{
	snprintf(resolved, 2 * PATH_MAX, "%s/%s", base, value);
	return *base == '/';
}

static long open_marker(const struct recording *recording, int flags)
{
	char path[PATH_MAX + sizeof marker_name];

	snprintf(path, sizeof path, "%s/%s", recording->folder, marker_name);

	long fd = kernel_open_private(AT_FDCWD, path, O_RDONLY | O_NOFOLLOW | flags);

	return fd < 0 ? fd : kernel_call(SYS_close, fd);
}

static bool has_marker(const char *base, const char *value)
{
	struct recording recording;

	return resolve_from(base, value) && recording_name(&recording, resolved) == 0 &&
	       open_marker(&recording, 0) == 0;
}

/* Truncates `folder` as it goes up. */
static bool has_marker_at_or_above(char *folder, const char *value)
{
	for (char *slash; (slash = strrchr(folder, '/')); *slash = 0)
		if (has_marker(folder, value))
			return true;
	return false;
}

static bool resolve(const char *value, char *buffer)
{
	int origin = find_origin(value, buffer);
	struct proc_stat stat = proc_stat_of(origin);

	snprintf(marker_name, sizeof marker_name, TRACE_BEGUN_PREFIX "%d-%" PRId64, origin,
		 stat.start_time);
	if (has_marker(directory_of(stat.parent, buffer), value) ||
	    has_marker(initial_value(origin, "PWD=", buffer), value) ||
	    has_marker(initial_value((int)kernel_call(SYS_getpid), "OLDPWD=", buffer), value) ||
	    has_marker_at_or_above(directory_of(origin, buffer), value))
		return true;
	needs_marker = origin != kernel_call(SYS_getpid);
	if (needs_marker && resolve_from(directory_of(origin, buffer), value))
		return true;
	return kernel_call(SYS_getcwd, buffer, PATH_MAX) > 0 && resolve_from(buffer, value);
}

const char *output_variable_resolve(void)
{
	const char *value = secure_getenv(OUTPUT_VARIABLE);

	if (!value || !*value || *value == '/')
		return value && *value ? value : NULL;

	char *buffer = kernel_allocate(MAX_ENVIRONMENT_BYTES);
	bool is_resolved = buffer && resolve(value, buffer);

	kernel_free(buffer, MAX_ENVIRONMENT_BYTES);
	/* setenv() would call the program's allocator before its constructors have run. */
	for (char **variable = environ; is_resolved && *variable; variable++)
		if (strncmp(*variable, OUTPUT_ASSIGNMENT, strlen(OUTPUT_ASSIGNMENT)) == 0)
			*variable = assignment;
	return is_resolved ? resolved : value;
}

void output_variable_mark(const struct recording *recording)
{
	if (needs_marker)
		open_marker(recording, O_CREAT);
}
