#include "cli/record/usage_of_processes.h"

#include <glib.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "common/format/clock.h"

/* Fields of /proc/PID/stat. The children are those that were waited for. */
enum {
	STAT_STATE = 3,
	STAT_MINOR_FAULTS = 10,
	STAT_CHILDREN_MINOR_FAULTS,
	STAT_MAJOR_FAULTS,
	STAT_CHILDREN_MAJOR_FAULTS,
	STAT_UTIME,
	STAT_STIME,
	STAT_CHILDREN_UTIME,
	STAT_CHILDREN_STIME,
	STAT_START_TIME = 22
};

/* Returns an empty string if the file cannot be read. */
static char *read_proc(uint32_t pid, const char *name)
{
	g_autofree char *path = g_strdup_printf("/proc/%u/%s", pid, name);
	char *text = NULL;

	return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static uint64_t number_after(const char *text, const char *label)
{
	const char *line = strstr(text, label);

	return line ? g_ascii_strtoull(line + strlen(label), NULL, 10) : 0;
}

/* Checks the mappings, since the pid may have been reused. */
static bool records_into(uint32_t pid, const char *status_path)
{
	g_autofree char *maps = read_proc(pid, "maps");
	g_autofree char *line_end = g_strconcat(" ", status_path, "\n", NULL);

	return strstr(maps, line_end);
}

static void add_switches(struct usage *usage, uint32_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%u/task", pid);
	g_autoptr(GDir) threads = g_dir_open(path, 0, NULL);

	for (const char *tid; threads && (tid = g_dir_read_name(threads));) {
		g_autofree char *name = g_strdup_printf("task/%s/status", tid);
		g_autofree char *status = read_proc(pid, name);

		usage->voluntary_switches += number_after(status, "\nvoluntary_ctxt_switches:");
		usage->involuntary_switches +=
			number_after(status, "\nnonvoluntary_ctxt_switches:");
	}
}

static void add_living(struct usage *usage, uint32_t pid)
{
	g_autofree char *stat_line = read_proc(pid, "stat");
	g_autofree char *status = read_proc(pid, "status");
	const char *name_end = strrchr(stat_line, ')');
	g_auto(GStrv) words = g_strsplit(name_end ? name_end + strlen(") ") : "", " ", 0);
	uint64_t field[STAT_START_TIME + 1];
	uint64_t tick_ns = NS_PER_SECOND / sysconf(_SC_CLK_TCK);
	struct timespec now;

	if (g_strv_length(words) <= STAT_START_TIME - STAT_STATE)
		return;
	for (int i = STAT_STATE; i <= STAT_START_TIME; i++)
		field[i] = g_ascii_strtoull(words[i - STAT_STATE], NULL, 10);
	clock_gettime(CLOCK_BOOTTIME, &now);

	uint64_t age_ns =
		now.tv_sec * NS_PER_SECOND + now.tv_nsec - field[STAT_START_TIME] * tick_ns;
	uint64_t peak_bytes = number_after(status, "\nVmHWM:") * 1024;

	usage->origin = USAGE_LIVING;
	usage->wall_ns = MAX(usage->wall_ns, age_ns);
	usage->utime_ns += (field[STAT_UTIME] + field[STAT_CHILDREN_UTIME]) * tick_ns;
	usage->stime_ns += (field[STAT_STIME] + field[STAT_CHILDREN_STIME]) * tick_ns;
	usage->minor_faults += field[STAT_MINOR_FAULTS] + field[STAT_CHILDREN_MINOR_FAULTS];
	usage->major_faults += field[STAT_MAJOR_FAULTS] + field[STAT_CHILDREN_MAJOR_FAULTS];
	usage->peak_memory_bytes = MAX(usage->peak_memory_bytes, peak_bytes);
	add_switches(usage, pid);
}

/* Adds to `unended` each process that has noted its beginning but not its end. */
static struct usage read_notes(FILE *status, GHashTable *unended)
{
	struct usage usage = { USAGE_NONE };

	fseek(status, sizeof(struct trace_status), SEEK_SET);
	for (struct trace_note note; fread(&note, sizeof note, 1, status) == 1;) {
		if (note.kind == NOTE_PROCESS_BEGIN)
			g_hash_table_add(unended, GUINT_TO_POINTER(note.pid));
		if (note.kind != NOTE_PROCESS_END && note.kind != NOTE_PROCESS_REAPED)
			continue;
		g_hash_table_remove(unended, GUINT_TO_POINTER(note.pid));
		usage.origin = USAGE_EXITS;
		usage.peak_memory_bytes = MAX(usage.peak_memory_bytes, note.peak_memory_bytes);
	}
	return usage;
}

/* Appends the live pids to `living`. Returns the usage that the ended processes noted. */
static struct usage find_living(const char *folder, GArray *living)
{
	g_autofree char *name = g_build_filename(folder, TRACE_STATUS_FILE, NULL);
	char path[PATH_MAX];
	FILE *status = g_file_test(name, G_FILE_TEST_IS_REGULAR) && realpath(name, path)
			       ? fopen(path, "re")
			       : NULL;

	if (!status)
		return (struct usage){ USAGE_NONE };

	g_autoptr(GHashTable) unended = g_hash_table_new(NULL, NULL);
	struct usage ended = read_notes(status, unended);
	g_autoptr(GList) pids = g_hash_table_get_keys(unended);

	fclose(status);
	for (const GList *pid = pids; pid; pid = pid->next)
		if (records_into(GPOINTER_TO_UINT(pid->data), path))
			g_array_append_val(living, (uint32_t){ GPOINTER_TO_UINT(pid->data) });
	return ended;
}

GArray *living_processes(const char *folder)
{
	GArray *pids = g_array_new(FALSE, FALSE, sizeof(uint32_t));

	find_living(folder, pids);
	return pids;
}

struct usage usage_of_processes(const char *folder)
{
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	struct usage ended = find_living(folder, pids), living = { USAGE_NONE };

	for (guint i = 0; i < pids->len; i++)
		add_living(&living, g_array_index(pids, uint32_t, i));
	return living.origin ? living : ended;
}
