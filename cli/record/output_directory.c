#include "cli/record/output_directory.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/format/supervisor_format.h"
#include "common/format/trace_format.h"
#include "converters/io/dir_tree.h"
#include "converters/readers/ctf/recording.h"
#include "converters/readers/traces.h"

/* While GLib writes .usage, the file has a suffix of six random characters. */
#define OWN_HIDDEN_FILES                                                                           \
	"^\\.(status|writers|observer|disk-full|summary-draft|usage(\\.[A-Z0-9]{6})?|(summary|"    \
	"switches|kept|"                                                                           \
	"listed|counters|begun-by)-[-\\d]+)$"

#define NOT_A_DIRECTORY "%s is not a directory; move it, or choose another with -o"

enum contents {
	NOTHING_THERE,
	EMPTY_DIRECTORY,
	HOLDS_TRACE
};

/* The kinds of folder in a trace. */
enum place {
	PLACE_UNKNOWN,
	PLACE_RECORDING,
	PLACE_UST,
	PLACE_BELOW_UST,
	PLACE_LTTNG_TRACE,
};

/* The files that a recording puts in each place. LTTng numbers its streams and indexes. */
static const char *const own_files[] = {
	[PLACE_UNKNOWN] = "^\\.spool$",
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
		if (strcmp(name, LTTNG_TRACES_FOLDER) == 0)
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
static int classify(const char *path, struct error *error)
{
	struct stat status;

	if (lstat(path, &status))
		return errno == ENOENT ? NOTHING_THERE
				       : error_set(error, errno, "cannot use %s", path);
	if (!S_ISDIR(status.st_mode))
		return error_set(error, 0, NOT_A_DIRECTORY, path);
	if (access(path, R_OK | X_OK))
		return error_set(error, errno, "cannot read %s", path);

	g_autofree char *foreign = find_foreign(path, PLACE_UNKNOWN);
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);

	if (foreign)
		return error_set(
			error, 0,
			"%s is not part of a trace; move it, or choose another directory with -o",
			foreign);
	return g_dir_read_name(folder) ? HOLDS_TRACE : EMPTY_DIRECTORY;
}

/* Every process that records holds a lock on its recording's status file. */
static bool has_recording_process(const char *path)
{
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
	bool is_live = false;

	for (const char *name; folder && !is_live && (name = g_dir_read_name(folder));) {
		g_autofree char *status = g_build_filename(path, name, TRACE_STATUS_FILE, NULL);
		struct flock lock = { .l_type = F_WRLCK };
		int fd = open(status, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

		is_live = fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
		close(fd);
	}
	return is_live;
}

/* Returns a descriptor that holds the lock, or -1. */
static int lock_unless_live(const char *path, struct error *error)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct stat status;

	if (fd < 0)
		return error_set(error, errno, "cannot read %s", path);
	/* If it has no link left, another `record` has just removed the directory. */
	if ((flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) || fstat(fd, &status) ||
	    !status.st_nlink || has_recording_process(path)) {
		close(fd);
		return error_set(error, 0,
				 "%s is still being recorded into; wait for that program to end, "
				 "or choose another directory with -o",
				 path);
	}
	return fd;
}

/* Renaming the directory itself would move its lock too. Returns 0 or an errno value. */
static int move_contents(const char *from, const char *to)
{
	g_autoptr(GDir) folder = g_dir_open(from, 0, NULL);

	for (const char *name; folder && (name = g_dir_read_name(folder));) {
		g_autofree char *source = g_build_filename(from, name, NULL);
		g_autofree char *target = g_build_filename(to, name, NULL);

		if (rename(source, target))
			return errno;
	}
	return 0;
}

static int make_private_folder(const char *path)
{
	return mkdir(path, S_IRWXU) ? -1 : chmod(path, S_IRWXU);
}

static int move_old_to_oldest(struct output_directory *directory, struct error *error)
{
	int lock = lock_unless_live(directory->old, error);
	/* `oldest` is left over if the last run's first call came after its `record` had ended. */
	int left_over = lock < 0 ? -1 : classify(directory->oldest, error);

	if (left_over == HOLDS_TRACE)
		dir_tree_remove(directory->oldest);
	directory->is_pending = left_over >= 0 && rename(directory->old, directory->oldest) == 0;
	if (left_over >= 0 && !directory->is_pending)
		error_set(error, errno, "cannot move %s", directory->old);
	if (lock >= 0)
		close(lock);
	return directory->is_pending ? 0 : -1;
}

static int move_to_old(struct output_directory *directory, struct error *error)
{
	int contents = classify(directory->old, error);

	if (contents < 0 || (contents != NOTHING_THERE && move_old_to_oldest(directory, error)))
		return -1;
	directory->has_moved_last = make_private_folder(directory->old) == 0;

	int cause =
		directory->has_moved_last ? move_contents(directory->path, directory->old) : errno;

	return cause ? error_set(error, cause, "cannot keep %s as %s", directory->path,
				 directory->old)
		     : 0;
}

static void bring_oldest_back(const struct output_directory *directory)
{
	if (rmdir(directory->oldest) != 0)
		rename(directory->oldest, directory->old);
}

static void stop_reading(struct consumer *self, struct thread *thread, struct call *call)
{
	(void)thread, (void)call;
	self->stop = true;
}

/* A trace that is damaged or unreadable may have had calls. */
static bool is_known_to_lack_calls(const char *path)
{
	struct consumer first_call = { .enter = stop_reading, .takes_sums = true };
	struct run *run = traces_try_read(path, false, &first_call);
	bool lacks_calls = run && !first_call.stop && run->complete;

	run_free(run);
	return lacks_calls;
}

/*
 * Undoes the previous run if it recorded nothing and could not undo itself, because `record` was
 * killed or the program left a child running. Returns an enum contents, or -1.
 */
static int undo_empty_run(const struct output_directory *directory, struct error *error)
{
	struct error ignored;
	int contents = classify(directory->path, error);

	if (contents < 0 || classify(directory->oldest, &ignored) <= NOTHING_THERE ||
	    classify(directory->old, &ignored) != HOLDS_TRACE ||
	    (contents == HOLDS_TRACE && !is_known_to_lack_calls(directory->path)))
		return contents;

	int lock = lock_unless_live(directory->old, error);

	if (lock < 0)
		return -1;
	dir_tree_empty(directory->path);
	if (move_contents(directory->old, directory->path) == 0 && rmdir(directory->old) == 0)
		bring_oldest_back(directory);
	close(lock);
	return classify(directory->path, error);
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

	directory->old = g_strconcat(directory->path, ".old", NULL);
	directory->oldest = g_strconcat(directory->path, ".old.pending", NULL);
	directory->folders_made = missing_folders(directory->path);

	g_autofree char *parent = g_path_get_dirname(directory->path);

	if (directory->folders_made && (g_mkdir_with_parents(parent, 0777) ||
					(make_private_folder(directory->path) && errno != EEXIST)))
		return error_set(error, errno, "cannot create %s", path);
	if (!g_file_test(directory->path, G_FILE_TEST_IS_DIR))
		return error_set(error, 0, NOT_A_DIRECTORY, directory->path);
	if (lock_unless_live(directory->path, error) < 0)
		return -1;

	int contents = directory->folders_made ? classify(directory->path, error)
					       : undo_empty_run(directory, error);

	if (contents < 0 || (contents == HOLDS_TRACE && move_to_old(directory, error)))
		return -1;
	directory->is_ours = true;
	directory->has_earlier_trace =
		classify(directory->old, &(struct error){ 0 }) == HOLDS_TRACE;
	if (directory->has_earlier_trace && !directory->is_pending)
		directory->is_pending = make_private_folder(directory->oldest) == 0;
	return 0;
}

void output_directory_keep(struct output_directory *directory)
{
	if (directory->is_pending)
		dir_tree_remove(directory->oldest);
	directory->is_pending = false;
}

void output_directory_undo(struct output_directory *directory)
{
	g_autofree char *made = g_strdup(directory->path);

	if (directory->is_ours)
		dir_tree_empty(directory->path);
	if (directory->has_moved_last && move_contents(directory->old, directory->path) == 0)
		rmdir(directory->old);
	if (directory->is_pending)
		bring_oldest_back(directory);
	for (unsigned i = 0; directory->is_ours && i < directory->folders_made; i++) {
		rmdir(made);
		*strrchr(made, '/') = 0;
	}
}

void output_directory_clear(struct output_directory *directory)
{
	g_free(directory->path);
	g_free(directory->old);
	g_free(directory->oldest);
}
