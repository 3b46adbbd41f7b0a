/* Collects what every output must say about a run: its warnings, filters and pauses. */
#include <stdarg.h>
#include <stdio.h>

#include "common/base/array.h"
#include "converters/model/run.h"
#include "converters/model/run_internal.h"

enum {
	MAX_WARNINGS = 20
};

__attribute__((format(printf, 2, 0))) static void warn(struct run *run, const char *format,
						       va_list arguments)
{
	char text[WARNING_BYTES] = "further warnings are left out";

	if (run->warning_count < MAX_WARNINGS)
		vsnprintf(text, sizeof text, format, arguments);

	const char *warning = run_string(run, text);

	for (uint32_t i = 0; i < run->warning_count; i++)
		if (run->warnings[i] == warning)
			return;
	if (warning && array_make_room(&run->warnings, run->warning_count, sizeof(void *)))
		run->warnings[run->warning_count++] = (char *)warning;
}

void run_warn(struct run *run, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	warn(run, format, arguments);
	va_end(arguments);
}

void run_lose(struct run *run, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	warn(run, format, arguments);
	va_end(arguments);
	run->complete = false;
}

void run_add_recording_filter(struct run *run, const char *filter)
{
	const char *before = or_empty(run->recording_filters);
	char text[WARNING_BYTES];

	if (strstr(before, filter))
		return;
	snprintf(text, sizeof text, "%s%s%s", before, *before ? "; " : "", filter);
	run->recording_filters = run_string(run, text);
}

void run_keep_pause(struct run *run, const struct pause *pause)
{
	struct pause *kept = run->longest_pauses;
	size_t place = KEPT_PAUSES;

	for (; place && kept[place - 1].duration_ns < pause->duration_ns; place--)
		if (place < KEPT_PAUSES)
			kept[place] = kept[place - 1];
	if (place < KEPT_PAUSES)
		kept[place] = *pause;
}

int run_require_measure(const struct run *run, enum measure measure, struct error *error)
{
	const struct measure_spec *spec = &measure_specs[measure];
	bool is_of_heap = spec->recorded_by == measure_specs[MEASURE_ALLOCATED].recorded_by;

	if (run->measures & 1U << measure)
		return 0;
	if (is_of_heap && run->why_no_peak)
		return error_set(error, 0, "the trace does not have the measure '%s': %s",
				 spec->name, run->why_no_peak);
	for (uint32_t i = 0; is_of_heap && i < run->process_count; i++)
		if (run->processes[i]->mode & MODE_MEMORY_UNSEEN)
			return error_set(error, 0,
					 "the trace does not have the measure '%s': the allocator "
					 "of %s could not be watched",
					 spec->name, run->processes[i]->program);
	return error_set(error, 0, "the trace does not have the measure '%s', which needs %s",
			 spec->name, spec->recorded_by);
}
