#include "cli/record/usage.h"

#include <glib.h>
#include <zlib.h>

#include "cli/record/usage_meter.h"
#include "cli/record/usage_of_processes.h"
#include "converters/readers/ctf/folder.h"

#define USAGE_FILE ".usage"

enum {
	/* Two measurements of one run may differ by 20 ms plus 2%. */
	SLACK_NS = 20000000,
	SLACK_DIVISOR = 50
};

struct usage_file {
	struct usage usage;
	uint64_t checksum;
};

static uint64_t checksum(const struct usage *usage)
{
	return crc32(1, (const Bytef *)usage, sizeof *usage);
}

void usage_save(const struct usage *usage, const char *folder)
{
	g_autofree char *path = g_build_filename(folder, USAGE_FILE, NULL);
	struct usage_file file = { *usage, checksum(usage) };

	/* A new file is renamed into place without waiting for the disk. */
	g_file_set_contents_full(path, (const char *)&file, sizeof file,
				 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
				 0600, NULL);
}

/* Returns 1, or 0 if the folder has no usage file, or -1 if the file is damaged. */
static int load(const char *folder, struct usage *usage)
{
	struct usage_file file;
	g_autoptr(GString) bytes = folder_read(folder, USAGE_FILE, sizeof file);

	if (!bytes)
		return 0;
	memcpy(&file, bytes->str, bytes->len);
	if (bytes->len < sizeof file || file.checksum != checksum(&file.usage) ||
	    file.usage.origin > USAGE_REAPED)
		return -1;
	*usage = file.usage;
	return 1;
}

void usage_snapshot(const char *folder, const char *copy)
{
	struct usage usage = usage_of_processes(folder);

	if (usage.origin == USAGE_LIVING)
		usage.clock_hz = clock_rate_measure();
	if (usage.origin == USAGE_LIVING || load(folder, &usage) > 0)
		usage_save(&usage, copy);
	note_living_threads(folder, copy);
}

static bool covers(uint64_t kept_ns, uint64_t traced_ns)
{
	return traced_ns <= kept_ns + kept_ns / SLACK_DIVISOR + SLACK_NS;
}

/* Children may have run on after `record`, and other programs may have joined the recording. */
static bool covers_trace(const struct usage *usage, const struct trace *trace)
{
	return usage->origin == USAGE_LIVING ||
	       (covers(usage->wall_ns, trace->wall_ns) &&
		covers(usage->utime_ns + usage->stime_ns, trace->utime_ns + trace->stime_ns));
}

/* The trace's own folder, and those in it. */
static GPtrArray *list_folders(const char *path)
{
	GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);

	g_ptr_array_add(folders, g_strdup(path));
	for (const char *name; entries && (name = g_dir_read_name(entries));)
		g_ptr_array_add(folders, g_build_filename(path, name, NULL));
	return folders;
}

static struct usage usage_of_trace(struct run *run, const struct trace *trace)
{
	g_autoptr(GPtrArray) folders = list_folders(trace->path);
	struct usage kept = { 0 }, noted = { 0 };
	unsigned files = 0;

	for (guint i = 0; i < folders->len; i++) {
		struct usage here = usage_of_processes(folders->pdata[i]);
		int found = load(folders->pdata[i], &kept);

		if (found < 0)
			run_warn(run, "%s/" USAGE_FILE " is damaged", (char *)folders->pdata[i]);
		files += found > 0;
		if (here.origin == USAGE_LIVING)
			return here;
		noted.origin = MAX(noted.origin, here.origin);
		noted.peak_memory_bytes = MAX(noted.peak_memory_bytes, here.peak_memory_bytes);
	}
	if (files == 1 && covers_trace(&kept, trace))
		return kept;
	noted.origin = trace->has_cpu_times ? MAX(noted.origin, USAGE_TIMES) : USAGE_NONE;
	noted.wall_ns = trace->wall_ns;
	noted.utime_ns = trace->utime_ns;
	noted.stime_ns = trace->stime_ns;
	noted.clock_hz = kept.clock_hz;
	return noted;
}

struct usage usage_of_run(struct run *run)
{
	struct usage sum = { .origin = USAGE_REAPED };
	bool has_clock = true;

	for (uint32_t i = 0; i < run->trace_count; i++) {
		struct usage usage = usage_of_trace(run, run->traces[i]);

		sum.origin = MIN(sum.origin, usage.origin);
		sum.counter_trouble = MAX(sum.counter_trouble, usage.counter_trouble);
		sum.wall_ns += usage.wall_ns;
		sum.utime_ns += usage.utime_ns;
		sum.stime_ns += usage.stime_ns;
		sum.peak_memory_bytes = MAX(sum.peak_memory_bytes, usage.peak_memory_bytes);
		sum.voluntary_switches += usage.voluntary_switches;
		sum.involuntary_switches += usage.involuntary_switches;
		sum.minor_faults += usage.minor_faults;
		sum.major_faults += usage.major_faults;
		sum.hardware_instructions += usage.hardware_instructions;
		sum.hardware_cycles += usage.hardware_cycles;
		sum.clock_hz += usage.clock_hz / run->trace_count;
		has_clock &= usage.clock_hz > 0;
	}
	if (!has_clock)
		sum.clock_hz = 0;
	return sum;
}
