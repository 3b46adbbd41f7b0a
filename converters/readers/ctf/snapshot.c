#include "converters/readers/ctf/snapshot.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/format/counter_format.h"
#include "common/format/summary_format.h"
#include "common/format/switch_file.h"
#include "common/format/writer_list.h"
#include "converters/io/dir_tree.h"
#include "converters/readers/ctf/folder.h"
#include "converters/readers/ctf/recording.h"
#include "converters/readers/ctf/sampler_state.h"
#include "converters/readers/ctf/summaries.h"
#include "converters/streams/stream.h"

enum {
	STREAMS_AT_ONCE = 256, /* an open file outlasts its deletion by --last */
	LISTING_TRIES = 20,
	COPIED_BYTES = 64 << 10,
	MAX_SIDE_FILE_BYTES = 1 << 30,
};

/* The state of copying one recording. */
struct copy {
	struct snapshot *snapshot;
	const char *from;
	const char *to;
	struct trace_packet *packet;
	struct summaries *summaries;
	uint64_t flushed_ticks;
	uint32_t streams;
	uint32_t unwritten; /* streams that had no record yet, and are left out */
	int failure;        /* the first errno value */
};

static FILE *create(struct copy *copy, const char *name)
{
	g_autofree char *path = g_build_filename(copy->to, name, NULL);
	FILE *file = fopen(path, "we");

	if (!file && !copy->failure)
		copy->failure = errno;
	return file;
}

static void put(struct copy *copy, FILE *file, const void *bytes, size_t size)
{
	copy->snapshot->bytes += size;
	if (fwrite(bytes, 1, size, file) != size && !copy->failure)
		copy->failure = errno;
}

static bool goes_on(struct copy *copy)
{
	if (!copy->failure && copy->snapshot->is_cancelled())
		copy->failure = ECANCELED;
	return !copy->failure;
}

static void finish_file(struct copy *copy, FILE *file)
{
	if (fclose(file) != 0 && !copy->failure)
		copy->failure = errno;
}

static void save(struct copy *copy, const char *name, const void *bytes, size_t size)
{
	FILE *file = create(copy, name);

	if (file) {
		put(copy, file, bytes, size);
		finish_file(copy, file);
	}
}

/* A plain copy is consistent: the header is read first, and only describes data already written. */
static void copy_file(struct copy *copy, const char *name)
{
	int descriptor = folder_open(copy->from, name);
	FILE *file = descriptor < 0 ? NULL : create(copy, name);
	ssize_t size;

	while (file && goes_on(copy) && (size = read(descriptor, copy->packet, COPIED_BYTES)) > 0) {
		put(copy, file, copy->packet, size);

		/* Under --summary, most of a switch file is a hole. */
		off_t data = lseek(descriptor, lseek(descriptor, 0, SEEK_CUR), SEEK_DATA);

		if (data > 0 && fseeko(file, data, SEEK_SET) != 0)
			copy->failure = errno;
	}
	if (file)
		finish_file(copy, file);
	if (descriptor >= 0)
		close(descriptor);
}

/* A file that is in the copy already is copied again only if it has grown. */
static void copy_numbered_files(struct copy *copy, const char *prefix)
{
	struct error error;
	g_autoptr(GArray) numbers = folder_list(copy->from, prefix, &error);

	for (guint i = 0; numbers && i < numbers->len; i++) {
		g_autofree char *name =
			g_strdup_printf("%s%u", prefix, g_array_index(numbers, uint32_t, i));
		uint64_t copied_bytes = folder_file_bytes(copy->to, name);

		if (copied_bytes && copied_bytes >= folder_file_bytes(copy->from, name))
			continue;
		copy->snapshot->bytes -= copied_bytes;
		copy_file(copy, name);
	}
}

/* Writes the current packet, closed and without its padding. Returns the header as written. */
static struct trace_packet put_packet(struct copy *copy, FILE *file)
{
	struct trace_packet header = *copy->packet;

	header.packet_bits = header.content_bits;
	header.checksum = trace_packet_checksum(copy->packet);
	if (header.state == PACKET_OPEN)
		header.state = PACKET_LAST;
	put(copy, file, &header, sizeof header);
	put(copy, file, copy->packet + 1, header.content_bits / 8 - sizeof header);
	return header;
}

/* Copies up to the first damage. After damage, the last packet is marked PACKET_STOPPED. */
static void copy_stream(struct copy *copy, struct stream_reader *stream)
{
	g_autofree char *name = g_strdup_printf(TRACE_STREAM_PREFIX "%u", stream->number);
	struct trace_packet last = { 0 };
	FILE *file = NULL;

	while (goes_on(copy) && stream_next(stream) && !stream->has_fault &&
	       (file || stream->record_bytes)) {
		if (!file && !(file = create(copy, name)))
			return;
		last = put_packet(copy, file);
	}
	if (stream->has_fault && lseek(stream->descriptor, 0, SEEK_END) > 0)
		stream_report_fault(stream, copy->from, copy->snapshot->run);
	copy->unwritten += !file && !stream->has_fault;
	if (!file)
		return;
	if (stream->has_fault && fseek(file, -(long)last.packet_bits / 8, SEEK_CUR) == 0) {
		last.state = PACKET_STOPPED;
		put(copy, file, &last, sizeof last);
	}
	finish_file(copy, file);
	copy->streams++;
}

/* Opens newest first, since --last deletes the oldest. Returns whether all were still there. */
static bool open_streams(struct copy *copy, const uint32_t *numbers, guint count, int *descriptors)
{
	bool all_there = true;

	for (guint i = count; i--;) {
		descriptors[i] = folder_open_numbered(copy->from, TRACE_STREAM_PREFIX, numbers[i]);
		if (descriptors[i] < 0 && errno != ENOENT)
			copy->failure = errno;
		all_there &= descriptors[i] >= 0;
	}
	return all_there;
}

/* If a listed stream has been deleted, copies nothing and returns false, except on the last try. */
static bool copy_streams(struct copy *copy, const GArray *list, bool last_try)
{
	bool fresh = true;

	for (guint end = list->len; end && fresh && !copy->failure;) {
		guint count = MIN(end, STREAMS_AT_ONCE);
		const uint32_t *numbers = &g_array_index(list, uint32_t, end - count);
		int descriptors[STREAMS_AT_ONCE];

		fresh = open_streams(copy, numbers, count, descriptors) || last_try ||
			end < list->len;
		for (guint i = 0; i < count; i++) {
			if (descriptors[i] >= 0 && fresh)
				copy_stream(copy,
					    &(struct stream_reader){ .descriptor = descriptors[i],
								     .number = numbers[i],
								     .packet = copy->packet });
			if (descriptors[i] >= 0)
				close(descriptors[i]);
		}
		end -= count;
	}
	return fresh || copy->failure;
}

/*
 * Saves the notes as they were before the streams were copied. Later notes would lengthen the calls
 * that are open in the copy.
 */
static void save_status(struct copy *copy, GString *before, uint32_t losses)
{
	struct trace_status *header = (struct trace_status *)before->str;
	g_autoptr(GString) after = folder_read(copy->from, TRACE_STATUS_FILE, sizeof *header);

	if (after && after->len == sizeof *header)
		header->losses = ((const struct trace_status *)after->str)->losses;
	header->losses |= losses;
	if (header->losses & LOSS_OVERWRITTEN)
		header->streams_created = copy->streams;
	else
		header->streams_created -= MIN(copy->unwritten, header->streams_created);
	save(copy, TRACE_STATUS_FILE, before->str, before->len);
}

/* Takes the streams of summaries off the list. */
static void claim_streams(struct copy *copy, GArray *numbers)
{
	for (guint i = numbers->len; i--;)
		if (summaries_claim(copy->summaries, g_array_index(numbers, uint32_t, i)))
			g_array_remove_index(numbers, i);
}

static int copy_streams_and_summaries(struct copy *copy, const GString *status_file,
				      struct error *error)
{
	struct status status;
	struct error ignored;
	int result = 0;

	status_parse(&status, status_file->str, status_file->len, &ignored);
	copy->summaries =
		summaries_open(copy->from, &status, copy->flushed_ticks, copy->snapshot->run);
	/* A fast program can replace all its streams between the listing and the opening. */
	for (int tries = 1; result == 0; tries++) {
		g_autoptr(GArray) numbers = folder_list(copy->from, TRACE_STREAM_PREFIX, error);

		if (numbers)
			claim_streams(copy, numbers);
		result = numbers ? copy_streams(copy, numbers, tries == LISTING_TRIES) : -1;
	}
	if (result > 0 && goes_on(copy))
		copy->failure = summaries_copy(copy->summaries, copy->to, &copy->snapshot->bytes);
	copy_numbered_files(copy, KEPT_FILE_PREFIX);
	switch_files_await(copy->from);
	copy_numbered_files(copy, SWITCH_FILE_PREFIX);
	summaries_free(copy->summaries);
	status_clear(&status);
	return MIN(result, 0);
}

static int copy_recording(struct copy *copy, struct error *error)
{
	struct writers_found writers = writer_list_flush(copy->from);
	g_autoptr(GString) status = folder_read(copy->from, TRACE_STATUS_FILE, MAX_SIDE_FILE_BYTES);
	struct sampler_state sampler = sampler_state_read(copy->from);

	if (!status || status->len < sizeof(struct trace_status))
		return error_set(error, status ? 0 : errno, "cannot read %s/%s", copy->from,
				 TRACE_STATUS_FILE);
	if (((struct trace_status *)status->str)->version > TRACE_FORMAT_VERSION)
		return error_set(error, 0, "%s has a newer trace format; upgrade ctrace",
				 copy->from);
	copy->flushed_ticks = folder_flushed_ticks(copy->from, &writers);
	if (copy->flushed_ticks != UINT64_MAX)
		save(copy, TRACE_COPIED_FILE, &copy->flushed_ticks, sizeof copy->flushed_ticks);
	/*
	 * Counts must not be newer than their callers' records, so counter files go first. They
	 * must also hold every counter that the streams define, so they are checked again
	 * afterwards.
	 */
	copy_numbered_files(copy, COUNTER_FILE_PREFIX);
	/*
	 * In format 1, a summary's functions must be in the copy of its stream, so it goes first.
	 */
	copy_numbered_files(copy, SUMMARY_FILE_PREFIX);
	if (copy_streams_and_summaries(copy, status, error) < 0)
		return -1;
	copy_numbered_files(copy, COUNTER_FILE_PREFIX);
	copy_file(copy, TRACE_METADATA_FILE);
	if (sampler.begun)
		save(copy, OBSERVER_FILE, &sampler, sizeof sampler);
	save_status(copy, status, writers.has_lost_records ? LOSS_WRITER_DIED : 0);
	if (copy->snapshot->supplement)
		copy->snapshot->supplement(copy->from, copy->to);
	if (copy->failure)
		return error_set(error, copy->failure, "cannot copy %s to '%s'", copy->from,
				 copy->snapshot->target);
	return 0;
}

static int copy_into(struct snapshot *snapshot, const char *folder, const char *temporary,
		     struct error *error)
{
	g_autofree char *whole = g_canonicalize_filename(folder, NULL);
	g_autofree char *to = g_build_filename(temporary, basename(whole), NULL);

	if (mkdir(to, S_IRWXU) < 0)
		return error_set(error, errno, "cannot write '%s'", snapshot->target);

	struct copy copy = { snapshot, folder, to, .packet = g_malloc(TRACE_MAX_PACKET_BYTES) };
	int result = copy_recording(&copy, error);

	g_free(copy.packet);
	return result;
}

static int find_recordings(const char *source, GPtrArray *folders, struct error *error)
{
	if (folder_kind(source) == FOLDER_RECORDING) {
		g_ptr_array_add(folders, g_strdup(source));
		return 0;
	}

	DIR *entries = opendir(source);

	if (!entries)
		return error_set(error, errno, "cannot read '%s'", source);
	for (const struct dirent *entry; (entry = readdir(entries));) {
		g_autofree char *path = g_build_filename(source, entry->d_name, NULL);

		if (entry->d_name[0] != '.' && folder_kind(path) == FOLDER_RECORDING)
			g_ptr_array_add(folders, g_steal_pointer(&path));
	}
	closedir(entries);
	if (!folders->len)
		return error_set(error, 0,
				 "'%s' is not a file trace's own directory; for an LTTng session, "
				 "use 'lttng snapshot record' or 'lttng rotate'",
				 source);
	return 0;
}

static bool is_taken(const char *path)
{
	g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);

	return entries ? g_dir_read_name(entries) != NULL : access(path, F_OK) == 0;
}

int snapshot_take(struct snapshot *snapshot, struct error *error)
{
	g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *target = g_canonicalize_filename(snapshot->target, NULL);
	g_autofree char *parent = g_path_get_dirname(target);
	g_autofree char *temporary = g_build_filename(parent, ".ctrace-XXXXXX", NULL);
	int result = find_recordings(snapshot->source, folders, error);

	if (result < 0)
		return -1;
	if (is_taken(target))
		return error_set(error, 0, "'%s' exists already; a snapshot replaces nothing",
				 snapshot->target);
	if (!g_mkdtemp_full(temporary, S_IRWXU))
		return error_set(error, errno, "cannot write '%s'", snapshot->target);
	for (guint i = 0; i < folders->len && result == 0; i++)
		result = copy_into(snapshot, folders->pdata[i], temporary, error);
	if (result == 0 && rename(temporary, target) < 0)
		result = error_set(error, errno, "cannot write '%s'", snapshot->target);
	if (result < 0)
		dir_tree_remove(temporary);
	return result;
}
