#include "cli/record/pausing.h"

#include <errno.h>
#include <getopt.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/options.h"
#include "cli/record/lttng_session.h"
#include "common/format/writer_list.h"
#include "runtime/session/recording.h"

static uint32_t count_live(struct writers_found found)
{
	return found.live[WRITER_RECORDS] + found.live[WRITER_PAUSED] + found.live[WRITER_DONE];
}

/* A new value of the right parity, so that the writers act even if a program has switched since. */
static int throw_switch(const char *status_path, bool pauses)
{
	const off_t at = offsetof(struct trace_status, pause_switch);
	int fd = open(status_path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
	uint32_t value = 0;
	bool is_read = fd >= 0 && pread(fd, &value, sizeof value, at) == sizeof value;

	value += value % 2 == pauses ? 2 : 1;

	int cause = is_read && pwrite(fd, &value, sizeof value, at) == sizeof value ? 0 : errno ?: EIO;

	if (fd >= 0)
		close(fd);
	return cause;
}

static int set_paused(const char *directory, bool pauses, struct error *error)
{
	g_autofree char *spool = lttng_session_spool_of(directory);
	struct recording recording;

	if (access(directory, X_OK))
		return error_set(error, errno, "cannot use the trace '%s'", directory);

	int cause = (int)-recording_name(&recording, spool ? spool : directory);

	if (!cause && !count_live(writer_list_flush(recording.folder)))
		return error_set(error, 0, "nothing is being recorded into '%s'", directory);
	if (cause || (cause = throw_switch(recording.status_path, pauses)))
		return error_set(error, cause, "cannot write into '%s'", directory);

	struct writers_found found = writer_list_flush(recording.folder);

	if (found.live[pauses ? WRITER_RECORDS : WRITER_PAUSED])
		return error_set(error, 0, "the recording's ctrace-observer does not answer");
	if (!pauses && !found.live[WRITER_RECORDS])
		return error_set(error, 0,
				 "the recording into '%s' is over; 'ctrace info' says why",
				 directory);
	return 0;
}

int pausing_run(bool pauses, int argc, char **argv)
{
	const struct syntax syntax = {
		.operands = "[TRACE]",
		.description =
			pauses ? "Switches a live recording off, that into ctrace.data unless "
				 "given. Its\nprograms then run as if they were not recorded.\n"
			       : "Switches a live recording on again, that into ctrace.data "
				 "unless given.\n",
		.example = "  ctrace record --paused ./server &\n"
			   "  ctrace resume; sleep 10; ctrace pause\n",
	};
	struct error error;
	int status = options_parse(&syntax, NULL, argc, argv);

	if (status != OPTIONS_PARSED)
		return status;
	if (argc - optind > 1)
		error_set(&error, 0, "%s takes one trace", argv[0]);
	else if (set_paused(optind < argc ? argv[optind] : DEFAULT_TRACE, pauses, &error) == 0)
		return 0;
	return command_fail(&error);
}
