#include "converters/readers/ctf/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/format/trace_format.h"

int folder_open(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	struct stat facts;

	if (stat(path, &facts) < 0)
		return -1;
	errno = EINVAL;
	return S_ISREG(facts.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

int folder_open_numbered(const char *folder, const char *prefix, uint32_t number)
{
	g_autofree char *name = g_strdup_printf("%s%u", prefix, number);

	return folder_open(folder, name);
}

GString *folder_read(const char *folder, const char *name, size_t limit)
{
	int descriptor = folder_open(folder, name);

	if (descriptor < 0)
		return NULL;

	off_t size = lseek(descriptor, 0, SEEK_END);
	GString *bytes = g_string_set_size(g_string_new(NULL), MIN((size_t)MAX(size, 0), limit));
	ssize_t got = pread(descriptor, bytes->str, bytes->len, 0);

	close(descriptor);
	return g_string_truncate(bytes, MAX(got, 0));
}

static int compare_numbers(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return (a > b) - (a < b);
}

GArray *folder_list(const char *folder, const char *prefix, struct error *error)
{
	DIR *entries = opendir(folder);

	if (!entries) {
		error_set(error, errno, "cannot read %s", folder);
		return NULL;
	}

	GArray *numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t));

	for (const struct dirent *entry; (entry = readdir(entries));) {
		if (!g_str_has_prefix(entry->d_name, prefix))
			continue;

		uint32_t number = strtoul(entry->d_name + strlen(prefix), NULL, 10);
		g_autofree char *name = g_strdup_printf("%s%u", prefix, number);

		if (strcmp(name, entry->d_name) == 0)
			g_array_append_val(numbers, number);
	}
	closedir(entries);
	g_array_sort(numbers, compare_numbers);
	return numbers;
}

uint64_t folder_file_bytes(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	struct stat facts;

	return stat(path, &facts) == 0 ? facts.st_size : 0;
}

uint64_t folder_numbered_bytes(const char *folder, const char *prefix)
{
	struct error ignored;
	g_autoptr(GArray) numbers = folder_list(folder, prefix, &ignored);
	uint64_t bytes = 0;

	for (guint i = 0; numbers && i < numbers->len; i++) {
		g_autofree char *name =
			g_strdup_printf("%s%u", prefix, g_array_index(numbers, uint32_t, i));

		bytes += folder_file_bytes(folder, name);
	}
	return bytes;
}

uint64_t folder_flushed_ticks(const char *folder, const struct writers_found *writers)
{
	/* A writer that does not answer adds nothing meanwhile. */
	uint64_t ticks = writers->is_late ? UINT64_MAX : writers->flushed_ticks;
	g_autoptr(GString) copied = folder_read(folder, TRACE_COPIED_FILE, sizeof ticks);

	if (copied && copied->len == sizeof ticks)
		memcpy(&ticks, copied->str, sizeof ticks);
	return ticks;
}
