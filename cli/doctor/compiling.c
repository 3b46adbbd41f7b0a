/* Checks that the installation is complete, and that the user's compiler adds probes. */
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

static bool has_file(struct doctor *doctor, const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	return access(path, R_OK) == 0 ||
	       doctor_fail(doctor, "install ctrace again, or move its whole prefix at once",
			   "%s: %s", path, strerror(errno));
}

bool check_files(struct doctor *doctor)
{
	const char *names[] = { PLUGIN_FILE,           CTRACE_RUNTIME_FILE, HEAP_WATCHER_FILE,
				"ctrace-observer",     "ctrace-forwarder",  "ctrace-supervisor",
				"libctrace-lttng.so.1" };

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (!has_file(doctor, doctor->libraries, names[i]))
			return false;
	return has_file(doctor, doctor->headers, "ctrace.h") &&
	       doctor_pass(doctor, "ctrace " CTRACE_VERSION " in %s", doctor->libraries);
}

/* `plugin` may be NULL. */
static bool compile(struct doctor *doctor, const char *plugin, const char *output)
{
	g_autofree char *source = g_build_filename(doctor->scratch, "sample.c", NULL);
	g_autofree char *option = plugin ? g_strconcat("-fplugin=", plugin, NULL) : NULL;
	g_autoptr(GError) failure = NULL;

	if (!g_file_set_contents(source, embedded_sample_c, -1, &failure)) {
		g_string_assign(doctor->message, failure->message);
		return false;
	}
	return doctor_run(doctor, doctor->compiler,
			  (const char *[]){ "-O2", "-I", doctor->headers, "-L", doctor->libraries,
					    source, "-o", output, option, NULL }) == 0;
}

static bool fail_with_output(struct doctor *doctor, const char *fix)
{
	return doctor_fail(doctor, fix, "%s", doctor->message->str);
}

bool check_compiler(struct doctor *doctor)
{
	if (doctor_run(doctor, doctor->compiler, (const char *[]){ "--version", NULL }))
		return fail_with_output(doctor, choose_gcc);

	g_autofree char *version =
		g_strndup(doctor->message->str, strcspn(doctor->message->str, "\n"));

	if (doctor_run(doctor, doctor->compiler,
		       (const char *[]){ "-dM", "-E", "-xc", "/dev/null", NULL }))
		return fail_with_output(doctor, choose_gcc);
	if (!strstr(doctor->message->str, "__GNUC__") || strstr(doctor->message->str, "__clang__"))
		return doctor_fail(doctor, choose_gcc, "%s is not GCC: %s", doctor->compiler[0],
				   version);
	if (!compile(doctor, NULL, doctor->sample))
		return doctor_fail(doctor,
				   "repair the compiler or its flags; it needs the C library's "
				   "headers (Debian: libc6-dev) and room in TMPDIR",
				   "a program does not compile even without the plugin:\n%s",
				   doctor->message->str);
	return doctor_pass(doctor, "%s", version);
}

bool check_plugin(struct doctor *doctor)
{
	g_autofree char *plugin = g_build_filename(doctor->libraries, PLUGIN_FILE, NULL);

	if (!compile(doctor, plugin, doctor->sample))
		return fail_with_output(doctor,
					"build and install ctrace again, with this compiler in "
					"-DCTRACE_COMPILERS");
	if (strstr(doctor->message->str, "gets no probes"))
		return fail_with_output(doctor, "compile without the flag that this warning names");
	return doctor_pass(doctor, "the plugin loads, and a program links");
}

/* A probed program contains the path of the runtime that was installed with its plugin. */
static bool was_probed_by_us(const struct doctor *doctor, const char *program)
{
	char folder[PATH_MAX];
	g_autofree char *runtime = g_build_filename(
		realpath(doctor->libraries, folder) ? folder : "", CTRACE_RUNTIME_FILE, NULL);
	g_autofree char *bytes = NULL;
	size_t length;

	return g_file_get_contents(program, &bytes, &length, NULL) &&
	       memmem(bytes, length, runtime, strlen(runtime));
}

bool check_short_name(struct doctor *doctor)
{
	g_autofree char *program = g_build_filename(doctor->scratch, "by-short-name", NULL);

	if (!compile(doctor, PLUGIN_FILE, program))
		return doctor_fail(doctor,
				   "compile with $(ctrace flags), or install in /usr or /usr/local",
				   "-fplugin=" PLUGIN_FILE " needs its full path here");
	if (!was_probed_by_us(doctor, program))
		return doctor_fail(doctor, "compile with $(ctrace flags), or remove the other one",
				   "-fplugin=" PLUGIN_FILE " loads another installation's plugin");
	return doctor_pass(doctor, "-fplugin=" PLUGIN_FILE " finds this installation");
}
