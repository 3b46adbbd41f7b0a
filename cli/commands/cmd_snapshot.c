#include <getopt.h>
#include <signal.h>
#include <sys/stat.h>

#include "cli/command.h"
#include "cli/interrupts.h"
#include "cli/options.h"
#include "cli/record/usage.h"
#include "common/base/text.h"
#include "common/base/units.h"
#include "converters/readers/ctf/snapshot.h"
#include "converters/writers/calls/call_status.h"

static int take(struct snapshot *snapshot, int operands, struct error *error)
{
	if (operands > 1)
		return error_set(error, 0, "snapshot copies one trace; name the copy with -o COPY");
	if (!snapshot->target || !*snapshot->target)
		return error_set(error, 0, "snapshot needs a name for the copy: -o COPY");
	signal(SIGXFSZ, SIG_IGN); /* the write fails instead, and we say why */
	umask(S_IRWXG | S_IRWXO);
	interrupts_hold();

	int result = snapshot_take(snapshot, error);

	interrupts_release();
	if (result < 0)
		return -1;
	call_status_print_warnings(stderr, snapshot->run);
	fprintf(stderr, "ctrace: %s", units_bytes(snapshot->bytes).text);
	text_write_line(stderr, " in ", snapshot->target);
	return 0;
}

static int run(int argc, char **argv)
{
	struct snapshot snapshot = { .supplement = usage_snapshot,
				     .is_cancelled = interrupts_are_pending };
	const struct option_spec options[] = {
		{ "output", 'o', "COPY", "the new trace directory", option_text, &snapshot.target },
		{ 0 },
	};
	const struct syntax syntax = {
		.operands = "[TRACE] -o COPY",
		.description = "Copies a trace, ctrace.data unless given, while its program keeps "
			       "running.\n",
		.example = "  ctrace record --last 8M ./server &\n"
			   "  ctrace snapshot -o slow-moment\n",
		.options = options,
	};
	struct error error;
	int status = options_parse(&syntax, NULL, argc, argv);

	if (status != OPTIONS_PARSED)
		return status;
	snapshot.source = optind < argc ? argv[optind] : DEFAULT_TRACE;
	snapshot.run = run_new();
	if (!snapshot.run)
		g_error("out of memory");
	status = take(&snapshot, argc - optind, &error) == 0 ? 0 : command_fail(&error);
	run_free(snapshot.run);
	return status;
}

const struct command command_snapshot = { "copy a trace while its program runs", run };
