#include "converters/readers/ctf/stretches.h"

#include "common/base/array.h"
#include "common/base/units.h"
#include "common/format/clock.h"

enum {
	MAX_NAMED = 4,
	UNREMARKABLE_PART =
		100, /* of the run, as the moment between --duration's end and record's */
};

static void add(struct trace *trace, struct stretch stretch)
{
	if (!array_make_room(&trace->stretches, trace->stretch_count, sizeof stretch))
		g_error("out of memory");
	trace->stretches[trace->stretch_count++] = stretch;
}

static void warn(struct run *run, const struct trace *trace, uint64_t covered_ns)
{
	g_autoptr(GString) list = g_string_new("");

	for (uint32_t i = 0; i < MIN(trace->stretch_count, MAX_NAMED); i++)
		g_string_append_printf(list, "%s %s to %s", i ? "," : ":",
				       units_duration(trace->stretches[i].begin_ns).text,
				       units_duration(trace->stretches[i].end_ns).text);
	if (trace->stretch_count > MAX_NAMED)
		g_string_append_printf(list, ", and %u more", trace->stretch_count - MAX_NAMED);
	if (covered_ns)
		run_warn(run, "%s: recording was on for %s of the run's %s%s", trace->path,
			 units_duration(covered_ns).text, units_duration(trace->wall_ns).text,
			 list->str);
	else
		run_warn(run, "%s: recording was paused all the time", trace->path);
}

void stretches_add(const GArray *switches, const struct trace_clock *clock, struct run *run,
		   struct trace *trace)
{
	uint64_t begin_ns = 0, covered_ns = 0;

	if (!switches || !switches->len || !trace->has_origin)
		return;
	for (guint i = 0; i <= switches->len; i++) {
		uint64_t time_ns =
			i < switches->len
				? trace_time(trace,
					     clock_unix_ns(clock,
							   g_array_index(switches, uint64_t, i)))
				: trace->wall_ns;

		if (i % 2 == 0 && time_ns > begin_ns) {
			add(trace, (struct stretch){ begin_ns, time_ns });
			covered_ns += time_ns - begin_ns;
		}
		begin_ns = MAX(begin_ns, time_ns);
	}
	if (covered_ns < trace->wall_ns - trace->wall_ns / UNREMARKABLE_PART || !covered_ns)
		warn(run, trace, covered_ns);
}
