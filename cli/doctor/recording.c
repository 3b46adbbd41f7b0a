/* Checks that each kind of recording shows what the sample program is known to do. */
#include <string.h>

#include "cli/doctor/doctor.h"
#include "cli/installation.h"
#include "cli/record/program.h"
#include "converters/io/dir_tree.h"

static const char sample_calls[] = "main 1\nmain;greet 100";
static const char sample_bytes[] = "main;greet 5050";

static int run_ctrace(struct doctor *doctor, const char *const *arguments)
{
	g_autofree char *ctrace = installation_command();

	return doctor_run(doctor, (char *[]){ ctrace, NULL }, arguments);
}

/* An error of `record` reads "ctrace: CAUSE; REMEDY", if it knows a remedy. */
static bool fail_with_record_error(struct doctor *doctor, const char *fix)
{
	const char *text = doctor->message->str;
	g_auto(GStrv) parts = g_strsplit(
		text + (g_str_has_prefix(text, "ctrace: ") ? strlen("ctrace: ") : 0), "; ", 2);

	return doctor_fail(doctor, parts[1] ? parts[1] : fix, "%s", parts[0]);
}

/* `expected` is the folded stacks by `weight`. `fix` is for a failure that names no remedy. */
static bool trace(struct doctor *doctor, const char *option, const char *weight,
		  const char *expected, const char *fix)
{
	g_autofree char *folder = g_build_filename(doctor->scratch, "trace", NULL);

	dir_tree_remove(folder);

	int status = run_ctrace(
		doctor, (const char *[]){ "record", "-o", folder, option, doctor->sample, NULL });
	g_autofree char *closing_line = g_strdup(doctor->message->str);

	if (status == EXIT_RECORD_FAILED)
		return fail_with_record_error(doctor, fix);
	if (status == EXIT_CANNOT_RUN || status == EXIT_NOT_FOUND)
		return doctor_fail(doctor,
				   "set TMPDIR to a folder that may hold programs, and compile for "
				   "this machine",
				   "%s", closing_line);
	if (status)
		return doctor_fail(doctor, fix, "%s", closing_line);
	run_ctrace(doctor, (const char *[]){ "export", "--format=folded", "--no-library-calls",
					     "--weight", weight, folder, NULL });

	/* Warnings may follow the stacks. */
	g_auto(GStrv) parts = g_strsplit(doctor->message->str, "\nctrace: warning: ", 2);

	return g_strcmp0(parts[0], expected) == 0 ||
	       doctor_fail(doctor, fix, "the trace does not match what the program did:\n%s\n%s",
			   closing_line, doctor->message->str);
}

bool check_recording(struct doctor *doctor)
{
	return trace(doctor, "--", "calls", sample_calls,
		     "make room in TMPDIR, remove the compiler's extra flags one by one, or "
		     "install ctrace again") &&
	       doctor_pass(doctor, "every call was recorded and read back");
}

bool check_summary(struct doctor *doctor)
{
	return trace(doctor, "--summary", "calls", sample_calls,
		     "allow one more process (ulimit -u), or install ctrace again") &&
	       doctor_pass(doctor, "--summary counts every call");
}

bool check_memory(struct doctor *doctor)
{
	return trace(doctor, "--memory", "allocated", sample_bytes,
		     "link the program dynamically, without an allocator of its own") &&
	       doctor_pass(doctor, "--memory counts every byte");
}

bool check_switches(struct doctor *doctor)
{
	return trace(doctor, "--cpu", "calls", sample_calls,
		     "--cpu needs perf_event_open and its context-switch records") &&
	       doctor_pass(doctor, "--cpu may read context switches");
}

bool check_lttng(struct doctor *doctor)
{
	const char *fix = "install lttng-tools and lttng-ust of one release, and make room in "
			  "/dev/shm and TMPDIR";

	return trace(doctor, "--lttng=packed", "calls", sample_calls, fix) &&
	       trace(doctor, "--lttng=events", "calls", sample_calls, fix) &&
	       doctor_pass(doctor, "--lttng delivers every call, packed and as events");
}
