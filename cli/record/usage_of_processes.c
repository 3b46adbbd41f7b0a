#include "cli/record/usage_of_processes.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#include "common/format/clock.h"
#include "runtime/sys/proc.h"

/* Returns an empty string if the file cannot be read. */
static char *read_proc(uint32_t pid, const char *name)
{
	g_autofree char *path = g_strdup_printf("/proc/%u/%s", pid, name);
	char *text = NULL;

	return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static char *read_thread(uint32_t pid, const char *tid, const char *name)
{
	g_autofree char *path = g_build_filename("task", tid, name, NULL);

	return read_proc(pid, path);
}

static uint64_t number_after(const char *text, const char *label)
{
	const char *line = strstr(text, label);

	return line ? g_ascii_strtoull(line + strlen(label), NULL, 10) : 0;
}

/* Checks the mappings, since the pid may have been reused. */
static gboolean has_stopped_recording(void *pid, void *unused, void *status_path)
{
	g_autofree char *maps = read_proc(GPOINTER_TO_UINT(pid), "maps");
	g_autofree char *line_end = g_strconcat(" ", status_path, "\n", NULL);

	(void)unused;
	return !strstr(maps, line_end);
}

static GDir *open_threads(uint32_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%u/task", pid);

	return g_dir_open(path, 0, NULL);
}

static void add_living(struct usage *usage, uint32_t pid)
{
	struct proc_stat stat = proc_stat_of((int)pid);
	g_autofree char *status = read_proc(pid, "status");
	g_autoptr(GDir) threads = open_threads(pid);
	uint64_t tick_ns = NS_PER_SECOND / sysconf(_SC_CLK_TCK);
	uint64_t age_ns = system_clock_ns(CLOCK_BOOTTIME) - stat.start_time * tick_ns;
	uint64_t peak_bytes = number_after(status, "\nVmHWM:") * 1024;

	if (!stat.state)
		return;
	usage->origin = USAGE_LIVING;
	usage->wall_ns = MAX(usage->wall_ns, age_ns);
	usage->utime_ns += stat.utime * tick_ns;
	usage->stime_ns += stat.stime * tick_ns;
	usage->minor_faults += stat.minor_faults;
	usage->major_faults += stat.major_faults;
	usage->peak_memory_bytes = MAX(usage->peak_memory_bytes, peak_bytes);
	for (const char *tid; threads && (tid = g_dir_read_name(threads));) {
		g_autofree char *thread = read_thread(pid, tid, "status");

		usage->voluntary_switches += number_after(thread, "\nvoluntary_ctxt_switches:");
		usage->involuntary_switches +=
			number_after(thread, "\nnonvoluntary_ctxt_switches:");
	}
}

static void note_threads(FILE *status, uint32_t pid)
{
	g_autoptr(GDir) threads = open_threads(pid);

	for (const char *tid; threads && (tid = g_dir_read_name(threads));) {
		g_autofree char *name = read_thread(pid, tid, "comm");
		struct trace_note note = { .kind = NOTE_THREAD_NAME,
					   .pid = pid,
					   .tid = strtoul(tid, NULL, 10) };

		memcpy(note.name, name, MIN(strcspn(name, "\n"), sizeof note.name - 1));
		if (*name)
			fwrite(&note, sizeof note, 1, status);
	}
}

/* Returns the pids that still record into the folder. Sets *ended to what the others noted. */
static GList *find_living(const char *folder, struct usage *ended)
{
	g_autofree char *name = g_build_filename(folder, TRACE_STATUS_FILE, NULL);
	g_autoptr(GHashTable) unended = g_hash_table_new(NULL, NULL);
	char path[PATH_MAX];
	FILE *status = g_file_test(name, G_FILE_TEST_IS_REGULAR) && realpath(name, path)
			       ? fopen(path, "re")
			       : NULL;

	*ended = (struct usage){ USAGE_NONE };
	if (!status)
		return NULL;
	fseek(status, sizeof(struct trace_status), SEEK_SET);
	for (struct trace_note note; fread(&note, sizeof note, 1, status) == 1;) {
		if (note.kind == NOTE_PROCESS_BEGIN)
			g_hash_table_add(unended, GUINT_TO_POINTER(note.pid));
		if (note.kind != NOTE_PROCESS_END && note.kind != NOTE_PROCESS_REAPED)
			continue;
		g_hash_table_remove(unended, GUINT_TO_POINTER(note.pid));
		ended->origin = USAGE_EXITS;
		ended->peak_memory_bytes = MAX(ended->peak_memory_bytes, note.peak_memory_bytes);
	}
	fclose(status);
	g_hash_table_foreach_remove(unended, has_stopped_recording, path);
	return g_hash_table_get_keys(unended);
}

struct usage usage_of_processes(const char *folder)
{
	struct usage ended, living = { USAGE_NONE };
	g_autoptr(GList) pids = find_living(folder, &ended);

	for (const GList *pid = pids; pid; pid = pid->next)
		add_living(&living, GPOINTER_TO_UINT(pid->data));
	return living.origin ? living : ended;
}

void note_living_threads(const char *folder, const char *copy)
{
	g_autoptr(GList) pids = find_living(folder, &(struct usage){ 0 });
	g_autofree char *path = g_build_filename(copy, TRACE_STATUS_FILE, NULL);
	FILE *status = fopen(path, "ae");

	if (!status)
		return;
	for (const GList *pid = pids; pid; pid = pid->next)
		note_threads(status, GPOINTER_TO_UINT(pid->data));
	fclose(status);
}
