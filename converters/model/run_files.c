/* Chooses the name under which each source file is shown. */
#include "common/format/source_path.h"
#include "converters/model/file_names.h"
#include "converters/model/run_internal.h"

enum {
	FEW_FUNCTIONS = 2000
};

/* A file that shares its name with another. */
struct shown_file {
	const char *path;
	const char *name;
};

static int compare_files(const void *left, const void *right)
{
	const struct shown_file *a = left, *b = right;

	RETURN_IF_DIFFERENT(a, b, path);
	return 0;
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

	const struct shown_file *shown = find_copy(&(struct shown_file){ .path = *path },
						   &run->lookup->files, compare_files);

	if (shown)
		*file = shown->name;
	return *file && *path;
}

/* Whether file_names_tell_apart() has renamed its file. */
static bool is_end_of_path(const struct function *function)
{
	return function->file != function->path &&
	       (uintptr_t)function->file - (uintptr_t)function->path < strlen(function->path);
}

static void remember_file_name(struct run *run, const struct function *function)
{
	struct shown_file file = { function->path, function->file };

	if (!find_copy(&file, &run->lookup->files, compare_files))
		add_copy(&file, sizeof file, &run->lookup->files, compare_files);
}

void run_name_files(struct run *run)
{
	struct file_name *names = calloc(run->function_count + run->site_count + 1, sizeof *names);
	size_t count = 0;

	if (!names)
		return;
	/* One whose path is just its name has no directory to go by, as in LTTng's call sites. */
	for (struct function **at = run->functions; at < run->functions + run->function_count; at++)
		if ((*at)->last_trace == run->trace_count && (*at)->path != (*at)->file)
			names[count++] = (struct file_name){ &(*at)->file, (*at)->path };
	for (struct site **at = run->sites; at < run->sites + run->site_count; at++)
		if ((*at)->last_trace == run->trace_count && (*at)->path != (*at)->file)
			names[count++] = (struct file_name){ &(*at)->file, (*at)->path };
	file_names_tell_apart(names, count);
	free(names);
}

void run_tell_files_apart(struct run *run)
{
	uint32_t known = run->lookup->functions_told_apart;

	/* Each time sorts them all, so a large run waits until it has grown by an eighth. */
	if (run->function_count <= known + (known > FEW_FUNCTIONS ? known / 8 : 0))
		return;
	run->lookup->functions_told_apart = run->function_count;
	run_name_files(run);
	for (struct function **at = run->functions; at < run->functions + run->function_count; at++)
		if (is_end_of_path(*at))
			remember_file_name(run, *at);
}
