#include "cli/record/live_names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/record/usage_of_processes.h"
#include "common/format/trace_format.h"

static void note_threads(FILE *status, uint32_t pid)
{
	g_autofree char *tasks = g_strdup_printf("/proc/%u/task", pid);
	g_autoptr(GDir) threads = g_dir_open(tasks, 0, NULL);

	for (const char *tid; threads && (tid = g_dir_read_name(threads));) {
		g_autofree char *path = g_build_filename(tasks, tid, "comm", NULL);
		g_autofree char *name = NULL;
		struct trace_note note = { .kind = NOTE_THREAD_NAME,
					   .pid = pid,
					   .tid = strtoul(tid, NULL, 10) };

		if (!g_file_get_contents(path, &name, NULL, NULL))
			continue;
		memcpy(note.name, name, MIN(strcspn(name, "\n"), sizeof note.name - 1));
		fwrite(&note, sizeof note, 1, status);
	}
}

void live_names_note(const char *folder, const char *copy)
{
	g_autoptr(GArray) pids = living_processes(folder);
	g_autofree char *path = g_build_filename(copy, TRACE_STATUS_FILE, NULL);
	FILE *status = fopen(path, "ae");

	if (!status)
		return;
	for (guint i = 0; i < pids->len; i++)
		note_threads(status, g_array_index(pids, uint32_t, i));
	fclose(status);
}
