#include "helpers/supervisor/metadata_space.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/format/trace_format.h"

enum {
	RESERVED_BYTES = 64 << 10,
	CREATION_MS = 1000, /* how long after its folder LTTng may take to create the file */
	WATCH_BYTES = 4096
};

/* The folder in which LTTng makes a subfolder for each process. */
static char *processes_folder(const struct session_plan *plan)
{
	return g_build_filename(plan->output, LTTNG_TRACES_FOLDER, "pid", NULL);
}

static int open_folder(const char *parent, const char *name)
{
	g_autofree char *path = g_build_filename(parent, name, NULL);

	return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW);
}

static int open_metadata(int folder)
{
	return openat(folder, TRACE_METADATA_FILE, O_WRONLY | O_CLOEXEC | O_NOFOLLOW);
}

/* Readers skip a folder that has no metadata file. */
static void drop_from_trace(int folder)
{
	unlinkat(folder, TRACE_METADATA_FILE, 0);
}

/* Returns false if the disk is full. */
static bool reserve(const char *parent, const char *name, bool drops_if_full)
{
	int folder = open_folder(parent, name), fd = -1;

	if (folder < 0)
		return true;
	for (int ms = 0; ms < CREATION_MS && (fd = open_metadata(folder)) < 0; ms++)
		g_usleep(1000);

	bool is_full = fd >= 0 && fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, RESERVED_BYTES) != 0 &&
		       (errno == ENOSPC || errno == EDQUOT);

	if (is_full && drops_if_full)
		drop_from_trace(folder);
	if (fd >= 0)
		close(fd);
	close(folder);
	return !is_full;
}

int metadata_space_open(const struct session_plan *plan)
{
	if (!*plan->output)
		return -1;
	if (!plan->events) {
		g_autofree char *name =
			g_strdup_printf(LTTNG_TRACES_FOLDER "/uid/%u/64-bit", (unsigned)getuid());

		reserve(plan->output, name, false);
		return -1;
	}

	/* The forwarder has registered with the session, so the folder exists. */
	g_autofree char *processes = processes_folder(plan);
	g_autoptr(GDir) list = g_dir_open(processes, 0, NULL);
	int watch = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);

	inotify_add_watch(watch, processes, IN_CREATE | IN_ONLYDIR);
	for (const char *name; list && (name = g_dir_read_name(list));)
		reserve(processes, name, true);
	return watch;
}

bool metadata_space_extend(const struct session_plan *plan, int watch)
{
	g_autofree char *processes = processes_folder(plan);
	_Alignas(struct inotify_event) char events[WATCH_BYTES];
	ssize_t length = read(watch, events, sizeof events);
	bool has_space = true;

	for (ssize_t at = 0; at < length;) {
		const struct inotify_event *event = (const struct inotify_event *)(events + at);

		if (event->mask & IN_CREATE)
			has_space &= reserve(processes, event->name, true);
		at += (ssize_t)(sizeof *event + event->len);
	}
	return has_space;
}

static void release(int folder, bool was_full)
{
	int fd = open_metadata(folder);
	struct stat file;

	if (fd < 0)
		return;
	if (fstat(fd, &file) == 0 && ftruncate(fd, file.st_size) == 0 && was_full && !file.st_size)
		drop_from_trace(folder);
	close(fd);
}

void metadata_space_release(const struct session_plan *plan, bool was_full)
{
	if (!*plan->output)
		return;

	g_autofree char *processes = processes_folder(plan);
	g_autoptr(GDir) list = g_dir_open(processes, 0, NULL);

	for (const char *name; list && (name = g_dir_read_name(list));) {
		int folder = open_folder(processes, name);

		if (folder < 0)
			continue;
		release(folder, was_full);
		close(folder);
	}
}
