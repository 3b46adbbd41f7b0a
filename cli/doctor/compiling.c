/* Whether the installation is whole, and the user's compiler gives a program probes. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/doctor/doctor.h"
#include "cli/installation.h"
#include "common/abi/probe_abi.h"
#include "runtime/session/heap.h"

extern const char embedded_sample_c[];

static const char choose_gcc[] = "install GCC (Debian: apt-get install gcc libc6-dev), or name it "
				 "with --compiler or CC";

static bool has_file(struct examination *exam, const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	return access(path, R_OK) == 0 ||
	       exam_fail(exam, "install ctrace again, or move the whole of its prefix together",
			 "%s: %s", path, strerror(errno));
}

bool check_files(struct examination *exam)
{
	const char *names[] = { PLUGIN_FILE,           CTRACE_RUNTIME_FILE, HEAP_WATCHER_FILE,
				"ctrace-observer",     "ctrace-forwarder",  "ctrace-supervisor",
				"libctrace-lttng.so.1" };

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (!has_file(exam, exam->libraries, names[i]))
			return false;
	return has_file(exam, exam->headers, "ctrace.h") &&
	       exam_pass(exam, "ctrace " CTRACE_VERSION " in %s", exam->libraries);
}

/* `plugin` may be NULL. */
static bool compile(struct examination *exam, const char *plugin, const char *output)
{
	g_autofree char *source = g_build_filename(exam->scratch, "sample.c", NULL);
	g_autofree char *option = plugin ? g_strconcat("-fplugin=", plugin, NULL) : NULL;
	g_autoptr(GError) failure = NULL;

	if (!g_file_set_contents(source, embedded_sample_c, -1, &failure)) {
		g_string_assign(exam->seen, failure->message);
		return false;
	}
	return exam_run(exam, exam->compiler,
			(const char *[]){ "-O2", "-I", exam->headers, "-L", exam->libraries, source,
					  "-o", output, option, NULL }) == 0;
}

static bool fail_as_seen(struct examination *exam, const char *fix)
{
	return exam_fail(exam, fix, "%s", exam->seen->str);
}

bool check_compiler(struct examination *exam)
{
	if (exam_run(exam, exam->compiler, (const char *[]){ "--version", NULL }))
		return fail_as_seen(exam, choose_gcc);

	g_autofree char *version = g_strndup(exam->seen->str, strcspn(exam->seen->str, "\n"));

	if (exam_run(exam, exam->compiler,
		     (const char *[]){ "-dM", "-E", "-xc", "/dev/null", NULL }))
		return fail_as_seen(exam, choose_gcc);
	if (!strstr(exam->seen->str, "__GNUC__") || strstr(exam->seen->str, "__clang__"))
		return exam_fail(exam, choose_gcc, "%s is not GCC: %s", exam->compiler[0], version);
	if (!compile(exam, NULL, exam->sample))
		return exam_fail(exam,
				 "repair the compiler or its flags; it needs the C library's "
				 "headers (Debian: libc6-dev) and room in TMPDIR",
				 "a program does not compile even without the plugin:\n%s",
				 exam->seen->str);
	return exam_pass(exam, "%s", version);
}

bool check_plugin(struct examination *exam)
{
	g_autofree char *plugin = g_build_filename(exam->libraries, PLUGIN_FILE, NULL);

	if (!compile(exam, plugin, exam->sample))
		return fail_as_seen(exam, "build and install ctrace again, with this compiler in "
					  "-DCTRACE_COMPILERS");
	if (strstr(exam->seen->str, "gets no probes"))
		return fail_as_seen(exam, "compile without the flag that this is about");
	return exam_pass(exam, "it loads, and a program links");
}

/* A probed program holds the path of the runtime that lay beside its plugin. */
static bool was_probed_by_us(const struct examination *exam, const char *program)
{
	char folder[PATH_MAX];
	g_autofree char *runtime = g_build_filename(realpath(exam->libraries, folder) ? folder : "",
						    CTRACE_RUNTIME_FILE, NULL);
	g_autofree char *bytes = NULL;
	size_t length;

	return g_file_get_contents(program, &bytes, &length, NULL) &&
	       memmem(bytes, length, runtime, strlen(runtime));
}

bool check_short_name(struct examination *exam)
{
	g_autofree char *program = g_build_filename(exam->scratch, "by-short-name", NULL);

	if (!compile(exam, PLUGIN_FILE, program))
		return exam_fail(exam,
				 "compile with $(ctrace flags), or install in /usr or /usr/local",
				 "-fplugin=" PLUGIN_FILE " needs its full path here");
	if (!was_probed_by_us(exam, program))
		return exam_fail(exam, "compile with $(ctrace flags), or remove the other one",
				 "-fplugin=" PLUGIN_FILE " loads another installation's plugin");
	return exam_pass(exam, "-fplugin=" PLUGIN_FILE " finds this installation");
}
