/*
 * Whole traces of every kind, from tests/released, through the readers that the commands use. The
 * first byte chooses a trace, and the second a reader. The rest changes bytes in the trace's files.
 */
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <unistd.h>

#include "converters/analysis/profile.h"
#include "converters/io/dir_tree.h"
#include "tests/unit/support/synthetic.h"
#include "tests/unit/support/transcript.h"

enum {
	CHANGE_BYTES = 4 /* the file, the offset in two bytes, and the new value */
};

struct file {
	char *path;
	char *bytes;
	size_t size;
};

static char *folder;
static glob_t traces;
static GArray *files; /* of the chosen trace */

static void remove_copies(void)
{
	dir_tree_remove(folder);
}

static void copy_traces(void)
{
	g_autofree char *tests = g_path_get_dirname(__FILE__);
	g_autofree char *released = g_build_filename(tests, "..", "released", NULL);

	folder = g_dir_make_tmp("ctrace-fuzz-XXXXXX", NULL);
	atexit(remove_copies);

	g_autofree char *pattern = g_build_filename(folder, "released/*/traces/*", NULL);

	if (!g_spawn_sync(NULL, (char *[]){ "cp", "-r", released, folder, NULL }, NULL,
			  G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    glob(pattern, 0, NULL, &traces))
		abort();
}

/* Metadata is Babeltrace's to parse, and the list of writers names other processes' memory. */
static int load_file(const char *path, const struct stat *facts, int kind)
{
	struct file file = { 0 };

	if (kind == FTW_F && facts->st_size && !g_str_has_suffix(path, "/metadata") &&
	    !g_str_has_suffix(path, ".idx") && !g_str_has_suffix(path, "/.writers") &&
	    g_file_get_contents(path, &file.bytes, &file.size, NULL)) {
		file.path = g_strdup(path);
		g_array_append_val(files, file);
	}
	return 0;
}

static void save(const struct file *file, const char *bytes)
{
	int descriptor = open(file->path, O_WRONLY);

	if (write(descriptor, bytes, file->size) != (ssize_t)file->size || close(descriptor))
		abort();
}

static void restore_file(void *data)
{
	struct file *file = data;

	save(file, file->bytes);
	g_free(file->path);
	g_free(file->bytes);
}

static void seal_packets(char *bytes, size_t size)
{
	for (size_t at = 0; at + sizeof(struct trace_packet) <= size;) {
		struct trace_packet *packet = (struct trace_packet *)(bytes + at);

		if (packet->magic != TRACE_PACKET_MAGIC || packet->packet_bits < 8 ||
		    packet->content_bits / 8 < sizeof *packet ||
		    at + packet->content_bits / 8 > size)
			return;
		packet->checksum = trace_packet_checksum(packet);
		at += packet->packet_bits / 8;
	}
}

static void change_file(guint index, const uint8_t *changes, size_t size)
{
	const struct file *file = &g_array_index(files, struct file, index);
	g_autofree char *bytes = g_memdup2(file->bytes, file->size);

	for (const uint8_t *at = changes; at + CHANGE_BYTES <= changes + size; at += CHANGE_BYTES)
		if (at[0] % files->len == index)
			bytes[(at[1] | at[2] << 8) % file->size] = (char)at[3];
	if (strstr(file->path, "/" TRACE_STREAM_PREFIX))
		seal_packets(bytes, file->size);
	save(file, bytes);
}

static void read_trace(const char *path, unsigned reader)
{
	const char *const paths[] = { path, NULL };
	struct run *run = run_new();
	struct error error;

	run->min_shard_bytes = 1;
	if (reader == 0) {
		struct profile *profile = profile_new(BY_FUNCTION);

		if (read_as_commands_do(run, paths, NULL, &profile->consumer, &error) == 0)
			profile_finish(profile, run);
		profile_free(profile);
	} else {
		struct transcript transcript = transcript_new();

		transcript.consumer.takes_kept = reader == 1;
		read_as_commands_do(run, paths, NULL, &transcript.consumer, &error);
		g_string_free(transcript.text, TRUE);
	}
	run_free(run);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size < 2)
		return 0;
	if (!folder)
		copy_traces();

	const char *path = traces.gl_pathv[data[0] % traces.gl_pathc];

	files = g_array_new(FALSE, FALSE, sizeof(struct file));
	g_array_set_clear_func(files, restore_file);
	ftw(path, load_file, 1);
	for (guint i = 0; i < files->len; i++)
		change_file(i, data + 2, size - 2);
	read_trace(path, data[1] % 3);
	g_array_unref(files);
	return 0;
}
