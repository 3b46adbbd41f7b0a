#include "converters/readers/recording.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "converters/core/clock.h"
#include "converters/readers/stream.h"

enum {
	MAX_METADATA_BYTES = 1 << 16,
	MAX_STATUS_BYTES = 1 << 28
};

struct recording {
	char *folder;
	struct run *run;
	struct trace *trace;
	struct status status;
	uint8_t *buffer; /* for one packet; only the pages that are used take memory */
	GArray *streams; /* their numbers, in order */
};

/* Reads up to `limit` bytes. Returns NULL with errno set. */
static GString *read_file(const char *folder, const char *name, size_t limit)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	struct stat facts;

	if (stat(path, &facts) < 0)
		return NULL;
	errno = EINVAL;

	FILE *file = S_ISREG(facts.st_mode) ? fopen(path, "re") : NULL;

	if (!file)
		return NULL;

	GString *bytes = g_string_set_size(g_string_new(NULL), MIN((size_t)facts.st_size, limit));

	g_string_truncate(bytes, fread(bytes->str, 1, bytes->len, file));
	fclose(file);
	return bytes;
}

uint64_t metadata_version(const char *text, size_t size)
{
	g_autofree char *terminated = g_strndup(size ? text : "", size);
	const char *tracer = strstr(terminated, TRACE_METADATA_TRACER);
	const char *version = tracer ? strstr(tracer, TRACE_METADATA_VERSION) : NULL;

	return version ? g_ascii_strtoull(version + strlen(TRACE_METADATA_VERSION), NULL, 10) : 0;
}

static uint64_t folder_version(const char *folder)
{
	g_autoptr(GString) text = read_file(folder, TRACE_METADATA_FILE, MAX_METADATA_BYTES);

	return text ? metadata_version(text->str, text->len) : 0;
}

static bool has_file(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

enum folder_kind folder_kind(const char *folder)
{
	const uint64_t magic = TRACE_STATUS_MAGIC;
	g_autoptr(GString) start = read_file(folder, TRACE_STATUS_FILE, sizeof magic);

	if ((start && start->len == sizeof magic && !memcmp(start->str, &magic, sizeof magic)) ||
	    folder_version(folder) || has_file(folder, TRACE_STREAM_PREFIX "0"))
		return FOLDER_RECORDING;
	return has_file(folder, TRACE_METADATA_FILE) ? FOLDER_OTHER_CTF : FOLDER_PLAIN;
}

/* The streams need neither file, so one of the two is enough to vouch for the version. */
static int read_side_files(struct recording *recording, struct error *error)
{
	const char *folder = recording->folder;
	uint64_t version = folder_version(folder);
	g_autoptr(GString) bytes = read_file(folder, TRACE_STATUS_FILE, MAX_STATUS_BYTES);
	struct error cause;
	int result = bytes ? status_parse(&recording->status, bytes->str, bytes->len, &cause)
			   : error_set(&cause, 0, "%s", strerror(errno));
	uint64_t stated = version ? version : recording->status.header.version;

	if (stated > TRACE_FORMAT_VERSION)
		return error_set(error, 0,
				 "%s has trace format %" PRIu64 ", which is newer than this ctrace "
				 "reads (%d); upgrade ctrace",
				 folder, stated, TRACE_FORMAT_VERSION);
	if (!version && result < 0)
		return error_set(error, 0, "cannot read %s/%s (%s), nor the %s beside it", folder,
				 TRACE_STATUS_FILE, cause.message, TRACE_METADATA_FILE);
	if (!version)
		run_warn(recording->run, "%s/%s is missing or damaged; babeltrace2 will need it",
			 folder, TRACE_METADATA_FILE);
	if (result < 0)
		run_lose(recording->run, "cannot read %s/%s (%s), so losses would go unnoticed",
			 folder, TRACE_STATUS_FILE, cause.message);
	else if (recording->status.notes_damaged)
		run_warn(recording->run, "%s/%s is damaged; how some processes ended is unknown",
			 folder, TRACE_STATUS_FILE);
	return 0;
}

static int compare_numbers(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return (a > b) - (a < b);
}

static int list_streams(struct recording *recording, struct error *error)
{
	DIR *folder = opendir(recording->folder);

	if (!folder)
		return error_set(error, errno, "cannot read %s", recording->folder);
	for (const struct dirent *entry; (entry = readdir(folder));) {
		if (!g_str_has_prefix(entry->d_name, TRACE_STREAM_PREFIX))
			continue;

		uint32_t number = strtoul(entry->d_name + strlen(TRACE_STREAM_PREFIX), NULL, 10);
		g_autofree char *name = g_strdup_printf(TRACE_STREAM_PREFIX "%u", number);

		if (strcmp(name, entry->d_name) == 0)
			g_array_append_val(recording->streams, number);
	}
	closedir(folder);
	g_array_sort(recording->streams, compare_numbers);
	return 0;
}

static char *stream_path(const struct recording *recording, uint32_t number)
{
	return g_strdup_printf("%s/" TRACE_STREAM_PREFIX "%u", recording->folder, number);
}

/* From the streams, which have checksums, and not from the notes, which have none. */
static void find_origin(const struct recording *recording)
{
	struct trace *trace = recording->trace;

	for (guint i = 0; i < recording->streams->len; i++) {
		uint32_t number = g_array_index(recording->streams, uint32_t, i);
		g_autofree char *path = stream_path(recording, number);
		struct trace_process process;

		if (!stream_peek(&(struct stream_file){ path, number, recording->buffer },
				 &process))
			continue;

		int64_t begin_ns = clock_unix_ns(&process.clock, process.begin_ticks);

		if (!trace->has_origin || begin_ns < trace->origin_unix_ns)
			trace->origin_unix_ns = begin_ns;
		trace->has_origin = true;
	}
}

struct recording *recording_open(const char *folder, struct run *run, struct trace *trace,
				 struct error *error)
{
	struct recording *recording = g_new(struct recording, 1);

	*recording = (struct recording){ .folder = g_strdup(folder),
					 .run = run,
					 .trace = trace,
					 .buffer = g_malloc(TRACE_MAX_PACKET_BYTES),
					 .streams = g_array_new(FALSE, FALSE, sizeof(uint32_t)) };
	/* The status comes first: a stream that is made in between must not seem missing. */
	if (read_side_files(recording, error) < 0 || list_streams(recording, error) < 0) {
		recording_free(recording);
		return NULL;
	}
	find_origin(recording);
	return recording;
}

void recording_read(struct recording *recording, struct consumer *consumer)
{
	uint32_t streams_found = 0;

	for (guint i = 0; i < recording->streams->len; i++) {
		if (consumer->stop)
			return;

		uint32_t number = g_array_index(recording->streams, uint32_t, i);
		g_autofree char *path = stream_path(recording, number);
		uint64_t size =
			stream_read(&(struct stream_file){ path, number, recording->buffer },
				    &recording->status, recording->run, recording->trace, consumer);

		recording->trace->bytes += size;
		streams_found += size > 0;
	}

	const struct trace_status *header = &recording->status.header;

	status_apply(&recording->status, recording->run, recording->trace);
	if (streams_found < header->streams_created)
		run_lose(recording->run, "%s: %u of %u stream files are missing or empty",
			 recording->folder, header->streams_created - streams_found,
			 header->streams_created);
	if (header->magic && !header->modules && !streams_found)
		run_warn(recording->run,
			 "%s: the program had no probes; compile it with -fplugin=ctrace.so",
			 recording->trace->path);
}

void recording_free(struct recording *recording)
{
	status_clear(&recording->status);
	g_array_unref(recording->streams);
	g_free(recording->buffer);
	g_free(recording->folder);
	g_free(recording);
}
