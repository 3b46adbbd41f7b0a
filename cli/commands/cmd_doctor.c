/* ctrace doctor */
#include <stdio.h>

#include "cli/command.h"
#include "cli/doctor/doctor.h"
#include "cli/installation.h"
#include "cli/interrupts.h"
#include "cli/options.h"
#include "common/base/text.h"
#include "converters/io/dir_tree.h"

enum {
	EXIT_BROKEN = 1,
	STATE_WIDTH = 6,
	NAME_WIDTH = 12,
};

enum role {
	ESSENTIAL, /* tracing fails without it; needs the earlier essential checks */
	FEATURE,   /* needs all essential checks */
	MACHINE,   /* needs nothing */
};

static const struct check {
	const char *name;
	bool (*passes)(struct doctor *doctor);
	enum role role;
} checks[] = {
	{ "files", check_files, ESSENTIAL },
	{ "compiler", check_compiler, ESSENTIAL },
	{ "plugin", check_plugin, ESSENTIAL },
	{ "record", check_recording, ESSENTIAL },
	{ "short name", check_short_name, FEATURE },
	{ "summary", check_summary, FEATURE },
	{ "memory", check_memory, FEATURE },
	{ "perf", check_switches, FEATURE },
	{ "lttng", check_lttng, FEATURE },
	{ "lttng group", check_tracing_group, MACHINE },
	{ "clock", check_clock, MACHINE },
	{ "rseq", check_restartable_sequences, MACHINE },
	{ "counters", check_counters, MACHINE },
};

static void print_entry(const char *state, const char *name, const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", 0);

	for (char **line = lines; *line; line++, state = name = "") {
		printf("%-*s%-*s ", STATE_WIDTH, state, NAME_WIDTH, name);
		text_write(stdout, *line, TEXT_TERMINAL);
		putchar('\n');
	}
	fflush(stdout);
}

static int examine(struct doctor *doctor)
{
	bool broken = false;
	unsigned warnings = 0;

	for (const struct check *check = checks; check < checks + G_N_ELEMENTS(checks); check++) {
		if (broken && check->role != MACHINE) {
			print_entry("-", check->name, "not tried");
			continue;
		}

		bool passed = check->passes(doctor);
		const char *failure = check->role == ESSENTIAL ? "FAIL" : "warn";

		if (interrupts_are_pending())
			return EXIT_USAGE;
		print_entry(passed ? "ok" : failure, check->name, doctor->message->str);
		if (passed)
			continue;
		print_entry("", "  fix:", doctor->fix->str);
		broken |= check->role == ESSENTIAL;
		warnings++;
	}
	puts(broken     ? "\nTracing does not work."
	     : warnings ? "\nTracing works, within the limits marked 'warn'."
			: "\nEverything works.");
	return broken ? EXIT_BROKEN : 0;
}

static int examine_in_scratch_folder(char **compiler)
{
	g_autoptr(GError) failure = NULL;
	g_autofree char *scratch = g_dir_make_tmp("ctrace-doctor-XXXXXX", &failure);
	struct error error;

	if (!scratch) {
		error_set(&error, 0, "%s; set TMPDIR to a folder that you can write",
			  failure->message);
		return command_fail(&error);
	}

	g_autofree char *libraries = installation_library_folder();
	g_autofree char *headers = installation_header_folder();
	g_autofree char *sample = g_build_filename(scratch, "sample", NULL);
	g_autoptr(GString) message = g_string_new("");
	g_autoptr(GString) fix = g_string_new("");
	int status = examine(
		&(struct doctor){ compiler, libraries, headers, scratch, sample, message, fix });

	dir_tree_remove(scratch);
	return status;
}

static int run(int argc, char **argv)
{
	const char *usual = g_getenv("CC");
	const char *compiler = usual && *usual ? usual : "gcc";
	const struct option_spec options[] = {
		{ "compiler", 0, "COMMAND", "the compiler, with any flags (default: $CC, or gcc)",
		  option_text, &compiler },
		{ 0 },
	};
	const struct syntax syntax = {
		.operands = "",
		.description =
			"Compiles and traces a small program, checks the clock, LTTng and perf, "
			"and\n"
			"prints the fix for each failure. Exits with 1 if tracing does not work.\n",
		.example = "  ctrace doctor --compiler gcc-11\n",
		.options = options,
	};
	int status = options_parse(&syntax, NULL, argc, argv);
	g_auto(GStrv) words = NULL;
	g_autoptr(GError) failure = NULL;
	struct error error;

	if (status != OPTIONS_PARSED)
		return status;
	if (!g_shell_parse_argv(compiler, NULL, &words, &failure)) {
		error_set(&error, 0, "the compiler '%s' is not a valid command: %s", compiler,
			  failure->message);
		return command_fail(&error);
	}
	/* A signal takes effect once the scratch folder is gone. */
	interrupts_hold();
	status = examine_in_scratch_folder(words);
	interrupts_release();
	return status;
}

const struct command command_doctor = { "check that tracing works, and say how to fix it", run };
