#include "cli/output_directory.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "converters/core/trace_format.h"
#include "converters/readers/recording.h"
#include "converters/whole_folder.h"

/* GLib adds the six characters while it writes the file. */
#define OWN_HIDDEN_FILES "^\\.(status|observer|usage(\\.[A-Z0-9]{6})?|(summary|switches)-\\d+)$"

enum contents {
	NOTHING_THERE,
	EMPTY,
	TRACE
};

enum place {
	PLACE_UNKNOWN,
	PLACE_RECORDING,
	PLACE_UST,
	PLACE_BELOW_UST,
	PLACE_LTTNG_TRACE,
};

/* The names of the files that we write there. LTTng numbers a channel's streams and indexes. */
static const char *const own_files[] = {
	[PLACE_RECORDING] =
		"^(" TRACE_METADATA_FILE "|" TRACE_STREAM_PREFIX "\\d+)$|" OWN_HIDDEN_FILES,
	[PLACE_UST] = OWN_HIDDEN_FILES,
	[PLACE_LTTNG_TRACE] = "^" TRACE_METADATA_FILE "$|_\\d+(\\.idx)?$",
};

static bool belongs_in(enum place place, const char *name)
{
	return own_files[place] && g_regex_match_simple(own_files[place], name, 0, 0);
}

static enum place place_of(const char *folder, const char *name, enum place outer)
{
	switch (outer) {
	case PLACE_UNKNOWN:
		if (strcmp(name, "ust") == 0)
			return PLACE_UST;
		return folder_has_our_mark(folder) ? PLACE_RECORDING : PLACE_UNKNOWN;
	case PLACE_UST:
	case PLACE_BELOW_UST:
		return folder_kind(folder) == FOLDER_OTHER_CTF ? PLACE_LTTNG_TRACE
							       : PLACE_BELOW_UST;
	case PLACE_LTTNG_TRACE:
		return strcmp(name, "index") == 0 ? PLACE_LTTNG_TRACE : PLACE_UNKNOWN;
	default:
		return PLACE_UNKNOWN;
	}
}

/* Returns the path of something that a recording would not have put there, or NULL. */
static char *find_foreign(const char *path, enum place place)
{
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
	char *foreign = folder ? NULL : g_strdup(path);

	for (const char *name; !foreign && (name = g_dir_read_name(folder));) {
		g_autofree char *inner = g_build_filename(path, name, NULL);
		struct stat status;
		bool is_folder = lstat(inner, &status) == 0 && S_ISDIR(status.st_mode);
		enum place inner_place = is_folder ? place_of(inner, name, place) : PLACE_UNKNOWN;

		if (inner_place != PLACE_UNKNOWN)
			foreign = find_foreign(inner, inner_place);
		else if (is_folder || !belongs_in(place, name))
			foreign = g_steal_pointer(&inner);
	}
	return foreign;
}

/* Returns an enum contents, or -1. */
static int examine(const char *path, struct error *error)
{
	struct stat status;

	if (lstat(path, &status))
		return errno == ENOENT ? NOTHING_THERE
				       : error_set(error, errno, "cannot use %s", path);
	if (!S_ISDIR(status.st_mode))
		return error_set(error, 0,
				 "%s is not a directory; move it, or choose another with -o", path);
	if (access(path, R_OK | X_OK))
		return error_set(error, errno, "cannot look into %s", path);

	g_autofree char *foreign = find_foreign(path, PLACE_UNKNOWN);
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);

	if (foreign)
		return error_set(
			error, 0,
			"%s is no part of a trace; move it, or choose another directory with -o",
			foreign);
	return g_dir_read_name(folder) ? TRACE : EMPTY;
}

/* Takes `to`, and returns it once `from` is there. */
static char *move(const char *from, char *to, struct error *error)
{
	if (rename(from, to) == 0)
		return to;
	error_set(error, errno, "cannot keep %s as %s", from, to);
	g_free(to);
	return NULL;
}

static int set_aside(struct output_directory *directory, struct error *error)
{
	g_autofree char *old = g_strconcat(directory->path, ".old", NULL);
	int contents = examine(old, error);

	if (contents < 0)
		return -1;
	if (contents == TRACE &&
	    !(directory->oldest = move(old, g_strdup_printf("%s.%d", old, getpid()), error)))
		return -1;
	directory->old = move(directory->path, g_steal_pointer(&old), error);
	return directory->old ? 0 : -1;
}

static unsigned missing_folders(const char *path)
{
	g_autofree char *parent = g_path_get_dirname(path);

	return g_file_test(path, G_FILE_TEST_EXISTS) || strcmp(parent, path) == 0
		       ? 0
		       : 1 + missing_folders(parent);
}

int output_directory_prepare(struct output_directory *directory, const char *path,
			     struct error *error)
{
	char *real = realpath(path, NULL);

	*directory = (struct output_directory){ .path = g_canonicalize_filename(real ? real : path,
										NULL) };
	free(real);

	int contents = examine(directory->path, error);

	if (contents < 0 || (contents == TRACE && set_aside(directory, error)))
		return -1;
	directory->folders_made = missing_folders(directory->path);
	if (contents != EMPTY && g_mkdir_with_parents(directory->path, 0777))
		return error_set(error, errno, "cannot create %s", path);
	directory->is_ours = true;

	struct stat old;

	/* Traces hold captions and command lines, so a private directory stays one. */
	if (directory->old && stat(directory->old, &old) == 0)
		chmod(directory->path, old.st_mode & ALLPERMS);
	return 0;
}

void output_directory_keep(struct output_directory *directory)
{
	if (directory->oldest)
		folder_remove(directory->oldest);
}

void output_directory_undo(struct output_directory *directory)
{
	g_autofree char *old = g_strconcat(directory->path, ".old", NULL);
	g_autofree char *made = g_strdup(directory->path);

	if (directory->is_ours)
		folder_empty(directory->path);
	for (unsigned i = 0; i < directory->folders_made; i++) {
		rmdir(made);
		*strrchr(made, '/') = 0;
	}
	if (directory->old)
		rename(directory->old, directory->path);
	if (directory->oldest)
		rename(directory->oldest, old);
}

void output_directory_clear(struct output_directory *directory)
{
	g_free(directory->path);
	g_free(directory->old);
	g_free(directory->oldest);
}
