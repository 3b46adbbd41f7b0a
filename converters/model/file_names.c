#include "converters/model/file_names.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* How many bytes they have in common at their ends. */
static size_t common_end(const char *a, const char *b)
{
	size_t a_length = strlen(a), b_length = strlen(b), count = 0;

	while (count < MIN(a_length, b_length) &&
	       a[a_length - count - 1] == b[b_length - count - 1])
		count++;
	return count;
}

static int byte_before_end(const char *path, size_t end_bytes)
{
	size_t length = strlen(path);

	return length > end_bytes ? path[length - end_bytes - 1] : 0;
}

/* By name, and then by the path read backwards, so that the most similar are neighbours. */
static int compare_names(const void *left, const void *right)
{
	const struct file_name *a = left, *b = right;
	int order = strcmp(*a->shown, *b->shown);

	if (order || a->path == b->path)
		return order;

	size_t common = common_end(a->path, b->path);

	return byte_before_end(a->path, common) - byte_before_end(b->path, common);
}

/* Whole folders, and more than `common` bytes if the path has as many. */
static const char *end_of(const char *path, size_t common)
{
	size_t length = strlen(path);
	const char *at = path + length - MIN(common + 1, length);

	while (at > path && (at[-1] != '/' || *at == '/'))
		at--;
	return at;
}

void file_names_tell_apart(struct file_name *names, size_t count)
{
	qsort(names, count, sizeof *names, compare_names);
	for (size_t first = 0, end; first < count; first = end) {
		size_t common = 0;
		bool differ = false;

		for (end = first + 1;
		     end < count && strcmp(*names[end].shown, *names[first].shown) == 0; end++) {
			if (strcmp(names[end].path, names[end - 1].path) == 0)
				continue;
			differ = true;
			common = MAX(common, common_end(names[end].path, names[end - 1].path));
		}
		for (size_t i = first; differ && i < end; i++)
			*names[i].shown = end_of(names[i].path, common);
	}
}
