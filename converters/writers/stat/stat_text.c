#include <math.h>

#include "common/base/text.h"
#include "common/base/units.h"
#include "converters/analysis/cpu/target_cores.h"
#include "converters/analysis/idle_time.h"
#include "converters/threads/thread_label.h"
#include "converters/writers/labels.h"
#include "converters/writers/stat/stat_report.h"

enum {
	LABEL_COLUMNS = 21,
	VALUE_COLUMNS = 15,
	LINE_COLUMNS = 100,
	MOST_THREADS_SHOWN = 30
};

const struct figure_spec figure_specs[FIGURE_COUNT] = {
	[FIGURE_WALL] = { "Wall time", "wall_ns", .unit = UNIT_DURATION },
	[FIGURE_USER] = { "User time", "utime_ns", .unit = UNIT_DURATION },
	[FIGURE_SYSTEM] = { "System time", "stime_ns", .unit = UNIT_DURATION },
	[FIGURE_CPU_USE] = { "CPU use", "cpu_percent", .unit = UNIT_PERCENT },
	[FIGURE_PEAK_MEMORY] = { "Peak memory", "peak_memory_bytes", .unit = UNIT_BYTES },
	[FIGURE_PEAK_HEAP] = { "Peak heap", "peak_bytes", .unit = UNIT_BYTES },
	[FIGURE_ALLOCATIONS] = { "Allocations", "allocations", .unit = UNIT_COUNT },
	[FIGURE_SWITCHES] = { "Context switches", "context_switches", .unit = UNIT_COUNT },
	[FIGURE_FAULTS] = { "Page faults", "page_faults", .unit = UNIT_COUNT },
	[FIGURE_RUNNING] = { "Running", "running_ns", .unit = UNIT_DURATION, true },
	[FIGURE_BLOCKED] = { "Blocked", "blocked_ns", .unit = UNIT_DURATION },
	[FIGURE_PREEMPTED] = { "Preempted", "preempted_ns", .unit = UNIT_DURATION },
	[FIGURE_WORK_TIME] = { "Work time", "work_ns", .unit = UNIT_DURATION, true },
	[FIGURE_INSTRUCTIONS] = { "Instructions", "instructions", .unit = UNIT_COUNT },
	[FIGURE_CLOCK] = { "Clock rate", "clock_mhz", .unit = UNIT_MEGAHERTZ },
	[FIGURE_CYCLES] = { "Cycles", "cycles", .unit = UNIT_COUNT },
	[FIGURE_CPI] = { "CPI", "cpi", .unit = UNIT_RATIO },
	[FIGURE_MIPS] = { "MIPS", "mips", .unit = UNIT_RATIO },
	[FIGURE_HARDWARE_INSTRUCTIONS] = { "Hardware instructions", "hardware_instructions",
					   .unit = UNIT_COUNT },
	[FIGURE_HARDWARE_CYCLES] = { "Hardware cycles", "hardware_cycles", .unit = UNIT_COUNT },
	[FIGURE_HARDWARE_CPI] = { "Hardware CPI", "hardware_cpi", .unit = UNIT_RATIO },
	[FIGURE_REQUIRED] = { "Required clock rate", "required_mhz", .unit = UNIT_MEGAHERTZ },
	[FIGURE_HEAVIEST_CALL] = { "Heaviest call", "heaviest_call_instructions",
				   .unit = UNIT_COUNT },
	[FIGURE_HEAVIEST_REQUIRED] = { "Required for it", "heaviest_call_required_mhz",
				       .unit = UNIT_MEGAHERTZ },
};

/* Shows at least three significant digits. */
static struct units ratio(double value)
{
	if (value >= 100)
		return units_count(llround(value));
	return units_decimal(value, value > 0 ? MIN(2 - (int)floor(log10(value)), 9) : 0);
}

static struct units value_text(const struct cpu_figures *figures, enum figure_id id)
{
	double value = figures->of[id].value;
	struct units text = { "-" };

	if (!figures->of[id].is_known)
		return text;
	switch (figure_specs[id].unit) {
	case UNIT_DURATION:
		return units_duration(llround(value));
	case UNIT_BYTES:
		return units_bytes(llround(value));
	case UNIT_COUNT:
		return units_count(llround(value));
	case UNIT_PERCENT:
		return units_percent(value, 100);
	default:
		text = ratio(value);
		if (figure_specs[id].unit == UNIT_MEGAHERTZ)
			g_strlcat(text.text, " MHz", sizeof text.text);
		return text;
	}
}

static void write_target(FILE *out, const struct target *target)
{
	char k[G_ASCII_DTOSTR_BUF_SIZE];

	g_ascii_formatd(k, sizeof k, "%g", target->k);
	if (target->core)
		fprintf(out, "\nOn one %s, with k = %s DMIPS/MHz:\n", target->core, k);
	else
		fprintf(out, "\nOn one core with k = %s DMIPS/MHz (--core names another):\n", k);
}

static void write_figures(FILE *out, const struct cpu_figures *figures, const struct target *target)
{
	const char *last_note = "";

	for (int id = 0; id < FIGURE_COUNT; id++) {
		const char *note = figures->of[id].note;

		if (!*note)
			continue;
		if (figure_specs[id].begins_section)
			fputc('\n', out);
		if (id == FIGURE_REQUIRED)
			write_target(out, target);

		bool repeats = strcmp(note, last_note) == 0 && !figure_specs[id].begins_section &&
			       id != FIGURE_REQUIRED;
		int indent = fprintf(out, "%-*s %*s  ", LABEL_COLUMNS, figure_specs[id].label,
				     VALUE_COLUMNS, value_text(figures, id).text);

		text_write_wrapped(out, repeats ? "likewise" : note, indent, LINE_COLUMNS);
		last_note = note;
	}
	if (figures->of[FIGURE_REQUIRED].is_known) {
		fputc('\n', out);
		text_write_wrapped(out, STAT_CAVEAT, 0, LINE_COLUMNS);
	}
}

static const struct column {
	const char *title;
	enum figure_id id;
	int width;
} columns[] = {
	{ "work time", FIGURE_WORK_TIME, 9 },
	{ "CPU use", FIGURE_CPU_USE, 7 },
	{ "blocked", FIGURE_BLOCKED, 8 },
	{ "preempted", FIGURE_PREEMPTED, 9 },
	{ "switches", FIGURE_SWITCHES, 9 },
	{ "peak heap", FIGURE_PEAK_HEAP, 9 },
	{ "instructions", FIGURE_INSTRUCTIONS, 15 },
	{ "CPI", FIGURE_CPI, 7 },
	{ "MIPS", FIGURE_MIPS, 9 },
	{ "required", FIGURE_REQUIRED, 13 },
};

/* Busiest first, by the best measure that there is. */
static int compare_threads(const void *left, const void *right)
{
	const struct work *a = &(*(struct thread_work *const *)left)->work;
	const struct work *b = &(*(struct thread_work *const *)right)->work;
	const uint64_t keys[][2] = {
		{ a->amounts[MEASURE_RUNNING], b->amounts[MEASURE_RUNNING] },
		{ a->amounts[MEASURE_INSTRUCTIONS], b->amounts[MEASURE_INSTRUCTIONS] },
		{ a->time_ns, b->time_ns },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
		if (keys[i][0] != keys[i][1])
			return keys[i][0] > keys[i][1] ? -1 : 1;
	return 0;
}

static GPtrArray *busy_threads(const struct run *run, const GPtrArray *all)
{
	GPtrArray *busy = g_ptr_array_new();

	for (guint i = 0; i < all->len; i++) {
		const struct thread *thread = ((struct thread_work *)all->pdata[i])->thread;

		if (run->shows_idle || !thread->idle_threads || !thread->tid)
			g_ptr_array_add(busy, all->pdata[i]);
	}
	return busy;
}

static void write_threads(FILE *out, const struct stat_subject *subject, const GPtrArray *all)
{
	g_autoptr(GPtrArray) threads = busy_threads(subject->run, all);
	guint shown = MIN(threads->len, MOST_THREADS_SHOWN);
	g_autofree struct cpu_figures *figures = g_new(struct cpu_figures, shown);
	bool has_column[G_N_ELEMENTS(columns)] = { false };

	g_ptr_array_sort(threads, compare_threads);
	for (guint i = 0; i < shown; i++) {
		figures_derive_thread(&figures[i], subject, threads->pdata[i]);
		for (size_t c = 0; c < G_N_ELEMENTS(columns); c++)
			has_column[c] |= figures[i].of[columns[c].id].is_known;
	}
	fputc('\n', out);
	for (size_t c = 0; c < G_N_ELEMENTS(columns); c++)
		if (has_column[c])
			fprintf(out, "%*s ", columns[c].width, columns[c].title);
	fputs(subject->run->sampled ? " process\n" : " thread\n", out);
	for (guint i = 0; i < shown; i++) {
		const struct thread *thread = ((struct thread_work *)threads->pdata[i])->thread;

		for (size_t c = 0; c < G_N_ELEMENTS(columns); c++)
			if (has_column[c])
				fprintf(out, "%*s ", columns[c].width,
					value_text(&figures[i], columns[c].id).text);
		/* A summary keeps a process's threads together. */
		fprintf(out, " %u", thread->tid ?: thread->process->pid);
		text_write_line(out, " ",
				thread->tid ? thread_label(thread) : thread->process->program);
	}
	if (shown < threads->len)
		fprintf(out, "and %s more; --format=json has them all\n",
			units_count(threads->len - shown).text);
	if (threads->len < all->len) {
		g_autofree char *idle = idle_threads_describe(subject->run, NULL);
		g_autofree char *line = g_strconcat(idle, "; --idle lists them", NULL);

		text_write_line(out, "and ", line);
	}
	if (!(subject->run->measures & 1U << MEASURE_RUNNING))
		fputs("For each thread's CPU use, record with 'ctrace record --cpu'.\n", out);
}

void stat_write_text(FILE *out, const struct stat_subject *subject, const struct workload *workload)
{
	static const char *const scopes[] = { "", "Part of: ", "Some calls of: " };
	g_autofree char *title = label_title(subject->run, true);
	struct cpu_figures figures;

	text_write_line(out, scopes[subject->scope], title);
	if (subject->run->filter_note)
		text_write_line(out, "", subject->run->filter_note);
	fputs(subject->run->complete ? "\n" : "The trace is incomplete: calls are missing.\n\n",
	      out);
	figures_derive(&figures, subject);
	write_figures(out, &figures, &subject->target);
	if (workload->threads->len > 1)
		write_threads(out, subject, workload->threads);
}

void cores_write_text(FILE *out)
{
	fprintf(out, "%-12s %s\n", "core", "k (DMIPS/MHz)");
	for (const struct core *core = cores; core->name; core++)
		fprintf(out, "%-12s %s\n", core->name, units_decimal(core->k, 2).text);
}
