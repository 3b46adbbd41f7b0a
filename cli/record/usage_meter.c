#include "cli/record/usage_meter.h"

#include <glib.h>

#include "cli/record/clock_rate.h"
#include "cli/record/usage.h"
#include "runtime/session/observer.h"
#include "runtime/sys/perf_access.h"

enum {
	NS_PER_US = 1000
};

int observation_begin(struct observation *observation, const struct recording *recording,
		      const struct settings *settings, const char *runtime_folder,
		      struct error *error)
{
	if (observer_ensure(recording, settings, runtime_folder, error))
		return -1;
	*observation = (struct observation){
		.recording = recording,
		.instructions = counter_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS),
		.cycles = counter_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES),
	};
	observation->begin_us = g_get_monotonic_time();
	return 0;
}

static void take_kernel_counts(struct usage *usage, const struct rusage *counts)
{
	struct trace_note note = recording_end_note(NOTE_PROCESS_REAPED, 0, counts);

	usage->origin = USAGE_REAPED;
	usage->utime_ns = note.utime_ns;
	usage->stime_ns = note.stime_ns;
	usage->peak_memory_bytes = note.peak_memory_bytes;
	usage->voluntary_switches = counts->ru_nvcsw;
	usage->involuntary_switches = counts->ru_nivcsw;
	usage->minor_faults = counts->ru_minflt;
	usage->major_faults = counts->ru_majflt;
}

void observation_end(struct observation *observation, const struct program *program)
{
	struct usage *usage = &observation->usage;

	usage->wall_ns = (g_get_monotonic_time() - observation->begin_us) * NS_PER_US;
	usage->hardware_instructions =
		counter_finish(&observation->instructions, &usage->counter_trouble);
	usage->hardware_cycles = counter_finish(&observation->cycles, &usage->counter_trouble);
	if (program) {
		take_kernel_counts(usage, &program->usage);
		usage->clock_hz = clock_rate_measure();
	}
	observer_release(observation->recording);
}

void observation_save(const struct observation *observation)
{
	if (recording_check_place(observation->recording) == 0)
		usage_save(&observation->usage, observation->recording->folder);
}

void observation_save_for_lttng(const struct observation *observation, const char *directory)
{
	g_autofree char *folder = directory ? g_build_filename(directory, "ust", NULL) : NULL;

	if (folder)
		usage_save(&observation->usage, folder);
}
