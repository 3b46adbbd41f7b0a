#include "converters/writers/html/source_file.h"

#include <glib.h>
#include <sys/stat.h>

#include "common/format/source_hash.h"

enum {
	MAX_FILE_BYTES = 64 << 20
};

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* GCC ends a line at LF, CR LF or CR. */
static void split_lines(struct source_file *file, const char *text, size_t size)
{
	GPtrArray *lines = g_ptr_array_new();
	const char *end = text + size;

	if (g_str_has_prefix(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	for (const char *at = text; text < end; at++) {
		if (at < end && *at != '\n' && *at != '\r')
			continue;
		g_ptr_array_add(lines, g_strndup(text, at - text));
		at += at[0] == '\r' && at[1] == '\n';
		text = at + 1;
	}
	file->line_count = lines->len;
	g_ptr_array_add(lines, NULL);
	file->lines = (char **)g_ptr_array_free(lines, FALSE);
}

static struct source_file *read_as(const char *path, const struct function *function)
{
	struct source_file *file = g_new0(struct source_file, 1);
	g_autofree char *base_name = g_path_get_basename(function->path);
	g_autofree char *text = NULL;
	struct stat status;
	gsize size = 0;

	if (stat(path, &status) < 0)
		file->problem = g_strerror(errno);
	else if (!S_ISREG(status.st_mode) || status.st_size > MAX_FILE_BYTES)
		file->problem = "It is no regular file of at most 64 MiB";
	else if (!g_file_get_contents(path, &text, &size, NULL))
		file->problem = "It cannot be read";
	if (!text)
		return file;
	file->hashes[0] = source_hash_of(function->path, text, size);
	file->hashes[1] = source_hash_of(base_name, text, size);
	split_lines(file, text, size);
	return file;
}

struct source_file *source_file_read(const struct function *function)
{
	struct source_file *file = read_as(function->path, function);

	for (const char *slash = strchr(function->path, '/');
	     slash && !source_file_has(file, function); slash = strchr(slash + 1, '/')) {
		struct source_file *moved = read_as(slash + 1, function);

		/* Another file of that name may be anything, and must not be given away. */
		if (source_file_has(moved, function)) {
			source_file_free(file);
			return moved;
		}
		source_file_free(moved);
	}
	return file;
}

void source_file_free(void *file)
{
	g_strfreev(((struct source_file *)file)->lines);
	g_free(file);
}
