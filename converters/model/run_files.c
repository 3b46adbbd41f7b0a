/* Chooses the name under which each source file is shown. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/format/source_path.h"
#include "converters/model/run.h"
#include "converters/model/run_internal.h"

enum {
	FEW_FUNCTIONS = 2000
};

/* The `file` and `path` of a function or a site. */
struct file_name {
	const char **shown;
	const char *path; /* normalised */
};

/* The length of the two strings' common suffix. */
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

/* The shortest suffix of `path` that begins at a folder and is longer than `common` bytes. */
static const char *end_of(const char *path, size_t common)
{
	size_t length = strlen(path);
	const char *at = path + length - MIN(common + 1, length);

	while (at > path && (at[-1] != '/' || *at == '/'))
		at--;
	return at;
}

/* Where one name stands for several paths, each gets the shortest suffix that tells them apart. */
static void tell_apart(struct file_name *names, size_t count)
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

bool run_keep_file(struct run *run, const char **file, const char **path)
{
	char *whole = strdup(or_empty(*path ? *path : *file));

	if (!whole)
		return false;
	source_path_normalise(whole);
	*file = run_string(run, source_path_as_given(or_empty(*file)));
	*path = run_string(run, whole);
	free(whole);

	const char **shown = copy_set_find(&run->lookup->files, SET_KEY((uintptr_t)*path));

	if (shown)
		*file = *shown;
	return *file && *path;
}

/* Whether tell_apart() has renamed its file. */
static bool is_end_of_path(const struct function *function)
{
	return function->file != function->path &&
	       (uintptr_t)function->file - (uintptr_t)function->path < strlen(function->path);
}

static void remember_file_name(struct run *run, const struct function *function)
{
	struct set_key key = SET_KEY((uintptr_t)function->path);

	if (!copy_set_find(&run->lookup->files, key))
		copy_set_add(&run->lookup->files, key, &function->file, sizeof function->file);
}

void run_name_files(struct run *run)
{
	struct file_name *names = calloc(run->function_count + run->site_count + 1, sizeof *names);
	size_t count = 0;

	if (!names)
		return;
	/* Skips files whose directory is unknown, such as those of LTTng's call sites. */
	for (size_t i = 0; i < run->function_count; i++) {
		struct function *function = run->functions[i];

		if (function->last_trace == run->trace_count && function->path != function->file)
			names[count++] = (struct file_name){ &function->file, function->path };
	}
	for (size_t i = 0; i < run->site_count; i++) {
		struct site *site = run->sites[i];

		if (site->last_trace == run->trace_count && site->path != site->file)
			names[count++] = (struct file_name){ &site->file, site->path };
	}
	tell_apart(names, count);
	free(names);
}

void run_tell_files_apart(struct run *run)
{
	uint32_t known = run->lookup->functions_told_apart;

	/* Renaming sorts all files, so a large run waits until it has grown by an eighth. */
	if (run->function_count <= known + (known > FEW_FUNCTIONS ? known / 8 : 0))
		return;
	run->lookup->functions_told_apart = run->function_count;
	run_name_files(run);
	for (struct function **at = run->functions; at < run->functions + run->function_count; at++)
		if (is_end_of_path(*at))
			remember_file_name(run, *at);
}
