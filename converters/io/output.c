#include "converters/io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio_ext.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "converters/io/pager.h"

enum {
	BUFFER_BYTES = 1 << 16
};

struct output {
	char *name;      /* for messages */
	char *temporary; /* NULL when writing in place */
	char *target;
	int descriptor;
	gzFile gzip;
	FILE *stream;
	const char *pager; /* its command, or NULL */
	bool is_paging;
	bool is_terminal;
	bool has_written;
	int failure; /* the errno of the first write that failed */
	char buffer[BUFFER_BYTES];
};

/* Not before there is output, so that progress and errors have the terminal to themselves. */
static void start_paging(struct output *output)
{
	int input = pager_start(output->pager);

	if (input < 0) {
		output->failure = errno;
		return;
	}
	close(output->descriptor);
	output->descriptor = input;
	output->is_paging = true;
}

static ssize_t write_bytes(void *cookie, const char *bytes, size_t size)
{
	struct output *output = cookie;

	if (output->pager && !output->has_written && !output->failure)
		start_paging(output);
	output->has_written = true;
	for (size_t done = 0; done < size && !output->failure;) {
		size_t chunk = MIN(size - done, INT_MAX);

		errno = EIO;

		ssize_t written = output->gzip ? gzwrite(output->gzip, bytes + done, chunk)
					       : write(output->descriptor, bytes + done, chunk);

		if (written > 0)
			done += written;
		else if (errno != EINTR || output->gzip)
			output->failure = errno;
	}
	if (!output->failure)
		return size;
	errno = output->failure;
	return 0;
}

/* /dev/stdout may lead to a regular file, which the shell has open and may be appending to. */
static bool names_a_descriptor(const char *path)
{
	return g_str_has_prefix(path, "/dev/std") || g_str_has_prefix(path, "/dev/fd/") ||
	       g_str_has_prefix(path, "/proc/self/fd/");
}

static int open_descriptor(struct output *output, const char *path)
{
	struct stat old;

	if (!path || strcmp(path, "/dev/stdout") == 0)
		return dup(STDOUT_FILENO);

	bool exists = stat(path, &old) == 0;

	if (!*path || (!exists && errno != ENOENT))
		return -1;
	if (!exists && g_file_test(path, G_FILE_TEST_IS_SYMLINK))
		return open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
	if (names_a_descriptor(path) || (exists && !S_ISREG(old.st_mode)))
		return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (exists && access(path, W_OK) < 0)
		return -1;

	/* With a resolved path, the rename replaces a symbolic link's target, not the link. */
	output->target = exists ? realpath(path, NULL) : strdup(path);
	if (!output->target)
		return -1;

	g_autofree char *folder = g_path_get_dirname(output->target);

	output->temporary = g_build_filename(folder, ".ctrace-XXXXXX", NULL);

	int descriptor = g_mkstemp_full(output->temporary, O_WRONLY | O_CLOEXEC, 0666);

	if (descriptor >= 0 && exists)
		fchmod(descriptor, old.st_mode & 0777);
	return descriptor;
}

static void free_output(struct output *output)
{
	g_free(output->name);
	g_free(output->temporary);
	free(output->target);
	g_free(output);
}

struct output *output_open(const char *path, struct error *error)
{
	struct output *output = g_new0(struct output, 1);

	if (path && strcmp(path, "-") == 0)
		path = NULL;
	output->name = path ? g_strdup_printf("'%s'", path) : g_strdup("standard output");
	output->descriptor = open_descriptor(output, path);
	if (output->descriptor < 0) {
		error_set(error, errno, "cannot write %s", output->name);
		free_output(output);
		return NULL;
	}
	output->is_terminal = isatty(output->descriptor);
	output->stream = fopencookie(output, "w", (cookie_io_functions_t){ .write = write_bytes });
	if (!output->stream)
		g_error("out of memory");
	if (path && g_str_has_suffix(path, ".gz"))
		output_compress(output);
	setvbuf(output->stream, output->buffer, _IOFBF, sizeof output->buffer);
	return output;
}

void output_compress(struct output *output)
{
	/* The fastest level: timelines are large, and shrink tenfold even so. */
	if (!output->gzip && !(output->gzip = gzdopen(output->descriptor, "wb1")))
		g_error("out of memory");
}

FILE *output_stream(const struct output *output)
{
	return output->stream;
}

void output_page(struct output *output)
{
	output->pager = output->is_terminal ? pager_command() : NULL;
}

bool output_is_terminal(const struct output *output)
{
	return output->is_terminal;
}

bool output_wants_colour(const struct output *output)
{
	const char *refusal = getenv("NO_COLOR");

	return output->is_terminal && !(refusal && *refusal) &&
	       g_strcmp0(getenv("TERM"), "dumb") != 0;
}

bool output_is_showing(const struct output *output)
{
	return !output->temporary && (output->has_written || __fpending(output->stream));
}

const char *output_temporary_path(const struct output *output)
{
	return output->temporary;
}

/* Returns 0 or an errno value. */
static int close_output(struct output *output)
{
	fclose(output->stream);

	bool closed = output->gzip ? gzclose(output->gzip) == Z_OK : close(output->descriptor) == 0;

	return output->failure || closed ? output->failure : errno;
}

int output_commit(struct output *output, struct error *error)
{
	int failure = close_output(output);

	if (!failure && output->temporary && rename(output->temporary, output->target) < 0)
		failure = errno;
	if (failure && output->temporary)
		unlink(output->temporary);

	int result = failure && failure != EPIPE
			     ? error_set(error, failure, "cannot write %s", output->name)
			     : 0;

	if (output->is_paging && !pager_wait())
		result = error_set(error, 0,
				   "the pager '%s' failed; set CTRACE_PAGER, or give --no-pager",
				   output->pager);
	free_output(output);
	return result;
}

void output_discard(struct output *output)
{
	output->failure = ECANCELED; /* drops the buffered bytes, and the temporary file */
	output_commit(output, &(struct error){ 0 });
}
