/* Whether each kind of recording gives what the sample program is known to do. */
#include <string.h>

#include "cli/doctor/doctor.h"
#include "cli/installation.h"
#include "cli/record/program.h"
#include "converters/io/dir_tree.h"

static const char sample_calls[] = "main 1\nmain;greet 100";
static const char sample_bytes[] = "main;greet 5050";

static int run_ctrace(struct examination *exam, const char *const *arguments)
{
	g_autofree char *ctrace = installation_command();

	return exam_run(exam, (char *[]){ ctrace, NULL }, arguments);
}

/* `record` words a refusal as "ctrace: CAUSE; REMEDY", where it knows a remedy. */
static bool pass_on_refusal(struct examination *exam, const char *fix)
{
	const char *said = exam->seen->str;
	g_auto(GStrv) parts = g_strsplit(
		said + (g_str_has_prefix(said, "ctrace: ") ? strlen("ctrace: ") : 0), "; ", 2);

	return exam_fail(exam, parts[1] ? parts[1] : fix, "%s", parts[0]);
}

/* `expected` is the folded stacks by `weight`. `fix` is for a failure that names no remedy. */
static bool trace(struct examination *exam, const char *option, const char *weight,
		  const char *expected, const char *fix)
{
	g_autofree char *folder = g_build_filename(exam->scratch, "trace", NULL);

	dir_tree_remove(folder);

	int status = run_ctrace(
		exam, (const char *[]){ "record", "-o", folder, option, exam->sample, NULL });
	g_autofree char *verdict = g_strdup(exam->seen->str);

	if (status == EXIT_RECORD_FAILED)
		return pass_on_refusal(exam, fix);
	if (status == EXIT_CANNOT_RUN || status == EXIT_NOT_FOUND)
		return exam_fail(exam,
				 "set TMPDIR to a folder that may hold programs, and compile for "
				 "this machine",
				 "%s", verdict);
	if (status)
		return exam_fail(exam, fix, "%s", verdict);
	run_ctrace(exam, (const char *[]){ "export", "--format=folded", "--weight", weight, folder,
					   NULL });

	/* Warnings follow the stacks, as one does that so short a summary has few samples. */
	g_auto(GStrv) parts = g_strsplit(exam->seen->str, "\nctrace: warning: ", 2);

	return g_strcmp0(parts[0], expected) == 0 ||
	       exam_fail(exam, fix, "the trace is not what the program did:\n%s\n%s", verdict,
			 exam->seen->str);
}

bool check_recording(struct examination *exam)
{
	return trace(exam, "--", "calls", sample_calls,
		     "make room in TMPDIR, take the compiler's extra flags away one by one, or "
		     "install ctrace again") &&
	       exam_pass(exam, "every call was recorded and read back");
}

bool check_summary(struct examination *exam)
{
	return trace(exam, "--summary", "calls", sample_calls,
		     "allow one more process (ulimit -u), or install ctrace again") &&
	       exam_pass(exam, "--summary counts every call");
}

bool check_memory(struct examination *exam)
{
	return trace(exam, "--memory", "allocated", sample_bytes,
		     "link the program dynamically, without an allocator of its own") &&
	       exam_pass(exam, "--memory counts every byte");
}

bool check_switches(struct examination *exam)
{
	return trace(exam, "--cpu", "calls", sample_calls,
		     "--cpu needs perf_event_open and its context-switch records") &&
	       exam_pass(exam, "--cpu may read context switches");
}

bool check_lttng(struct examination *exam)
{
	const char *fix = "install lttng-tools and lttng-ust of one release, and make room in "
			  "/dev/shm and TMPDIR";

	return trace(exam, "--lttng=packed", "calls", sample_calls, fix) &&
	       trace(exam, "--lttng=events", "calls", sample_calls, fix) &&
	       exam_pass(exam, "--lttng delivers every call, packed and as events");
}
