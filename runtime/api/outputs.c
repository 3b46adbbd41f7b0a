#include "runtime/api/outputs.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "converters/writers/calls/call_writer.h"
#include "runtime/api/playback.h"

static int failure_of_stream(void)
{
	return errno ? -errno : -EIO;
}

/* Frees the writer. */
static int write_with(struct call_writer *writer, bool is_forp, const struct api_state *state,
		      FILE *out)
{
	struct playback playback;

	if (!writer)
		return -ENOMEM;
	errno = 0;

	int failure = playback_run(&playback, state, &writer->consumer);

	if (is_forp) {
		forp_set_inspect(writer, inspections_write_json, &playback.inspections);
		forp_set_probe_costs(writer, playback.probe_ns);
	}
	if (!failure)
		failure = -writer->finish(writer, playback.run);
	if (!failure && (fflush(out) || ferror(out)))
		failure = failure_of_stream();
	writer->free(writer);
	playback_free(&playback);
	return failure;
}

int output_tree(const struct api_state *state, FILE *out)
{
	return write_with(replay_new(out, false), false, state, out);
}

int output_forp(const struct api_state *state, FILE *out)
{
	return write_with(forp_new(out), true, state, out);
}

static int write_timeline(const struct api_state *state, const char *path, const char *mode)
{
	FILE *out = fopen(path, mode);

	if (!out)
		return -errno;

	int failure = write_with(timeline_new(out, 0), false, state, out);

	return fclose(out) && !failure ? failure_of_stream() : failure;
}

int output_timeline(const struct api_state *state, const char *path)
{
	struct stat old;
	char *temporary;

	if (!(state->flags & CTRACE_FLAG_TIME))
		return -ENODATA;
	/* A link, a pipe or a device is written through. */
	if (lstat(path, &old) == 0 && !S_ISREG(old.st_mode))
		return write_timeline(state, path, "we");
	/* A failure must not cost the user an earlier file. */
	if (asprintf(&temporary, "%s.%d.tmp", path, getpid()) < 0)
		return -ENOMEM;

	int failure = write_timeline(state, temporary, "wxe");

	if (!failure && rename(temporary, path))
		failure = -errno;
	if (failure && failure != -EEXIST)
		unlink(temporary);
	free(temporary);
	return failure;
}
