#include "converters/analysis/cpu/cpu_figures.h"

#include <errno.h>
#include <stdio.h>

#include "common/base/units.h"

#define NEEDS_CPU "record with 'ctrace record --cpu'"

enum {
	NS_PER_US = 1000,
	HZ_PER_MHZ = 1000000,
	SUSPECT_CPI = 4,
	NEGLIGIBLE_WAIT_DIVISOR = 20,
};

G_GNUC_PRINTF(3, 4)
static void set_known(struct figure *figure, double value, const char *source, ...)
{
	va_list arguments;

	va_start(arguments, source);
	g_vsnprintf(figure->note, sizeof figure->note, source, arguments);
	va_end(arguments);
	figure->is_known = true;
	figure->value = value;
}

static void set_unknown(struct figure *figure, const char *why)
{
	g_strlcpy(figure->note, why, sizeof figure->note);
}

static bool has(const struct stat_subject *subject, enum measure measure)
{
	return subject->run->measures & 1U << measure;
}

static uint64_t cpu_ns(const struct usage *usage)
{
	return usage->utime_ns + usage->stime_ns;
}

static const char *whole_run_source(const struct usage *usage)
{
	if (usage->origin == USAGE_REAPED)
		return "from the kernel, with the probes' cost";
	if (usage->origin == USAGE_LIVING)
		return "from /proc: of the living processes, since they started";
	return "noted by the processes as they exited, with the probes' cost";
}

static void take_whole_run(struct figure *of, const struct stat_subject *subject)
{
	const struct usage *usage = &subject->usage;
	const char *source = whole_run_source(usage);

	for (int id = FIGURE_USER; id <= FIGURE_FAULTS; id++)
		set_unknown(&of[id],
			    "not in this trace; 'ctrace record' and 'ctrace snapshot' keep it");
	set_known(&of[FIGURE_WALL], usage->wall_ns, "%s",
		  usage->origin == USAGE_REAPED   ? "from the program's start to its end"
		  : usage->origin == USAGE_LIVING ? "since the oldest living process started"
						  : "from the trace's first event to its last");
	if (usage->origin >= USAGE_TIMES) {
		set_known(&of[FIGURE_USER], usage->utime_ns, "%s", source);
		set_known(&of[FIGURE_SYSTEM], usage->stime_ns, "%s", source);
	}
	if (usage->origin >= USAGE_TIMES && usage->wall_ns)
		set_known(&of[FIGURE_CPU_USE], 100.0 * cpu_ns(usage) / usage->wall_ns,
			  "(user + system) / wall; 100%% is one processor");
	if (usage->origin >= USAGE_EXITS)
		set_known(&of[FIGURE_PEAK_MEMORY], usage->peak_memory_bytes,
			  "resident in the largest process, with the recorder's buffers");
	if (usage->origin < USAGE_LIVING)
		return;
	set_known(&of[FIGURE_SWITCHES], usage->voluntary_switches + usage->involuntary_switches,
		  "from the kernel%s; %s involuntary",
		  usage->origin == USAGE_LIVING ? ", of the living threads" : "",
		  units_count(usage->involuntary_switches).text);
	set_known(&of[FIGURE_FAULTS], usage->minor_faults + usage->major_faults,
		  "from the kernel, with the recorder's; %s major",
		  units_count(usage->major_faults).text);
}

static void take_filtered(struct figure *of, const struct stat_subject *subject)
{
	const struct workload_total *total = &subject->total;
	bool is_partial = run_has_stretches(subject->run);

	if (subject->scope == SCOPE_STRETCH)
		set_known(&of[FIGURE_WALL], total->span_ns, "from the first call to the last%s",
			  is_partial ? ", without pauses" : "");
	else if (total->work.has_counted && !subject->run->sampled)
		set_unknown(&of[FIGURE_WALL],
			    "not known of counted calls; 'ctrace record --time GLOB' times them");
	else if (!subject->run->sampled)
		set_known(&of[FIGURE_WALL], total->work.time_ns + total->work.probe_ns,
			  "in the calls, with the probes' cost");
	for (int id = FIGURE_USER; id <= FIGURE_FAULTS; id++)
		set_unknown(&of[id],
			    is_partial ? "kept only if the whole run is recorded"
				       : "kept for the whole run only; leave out the filters");
	of[FIGURE_CPU_USE] = (struct figure){ 0 };
	if (has(subject, MEASURE_BLOCKED))
		set_known(&of[FIGURE_SWITCHES], subject->total.work.amounts[AMOUNT_SWITCHES],
			  "from the kernel's record of each");
	else
		set_unknown(&of[FIGURE_SWITCHES], NEEDS_CPU);
}

static const char *why_unwatched(const struct run *run)
{
	for (uint32_t i = 0; i < run->process_count; i++)
		if (run->processes[i]->mode & MODE_MEMORY_UNSEEN)
			return "the allocator could not be watched";
	return "record with 'ctrace record --memory'";
}

static void take_peak_of_run(struct figure *figure, const struct run *run)
{
	uint32_t heaps;
	const struct process *largest = run_largest_heap(run, &heaps);

	if (heaps > 1)
		set_known(figure, largest->peak.bytes, "in blocks, in the largest of %s processes",
			  units_count(heaps).text);
	else
		set_known(figure, run->peak.bytes,
			  "in blocks; 'ctrace report --sort=peak' says who held them");
}

static void take_heap(struct figure *of, const struct stat_subject *subject)
{
	const struct run *run = subject->run;
	const uint64_t *amounts = subject->total.work.amounts;
	bool is_whole = subject->scope == SCOPE_RUN;

	of[FIGURE_PEAK_HEAP] = of[FIGURE_ALLOCATIONS] = (struct figure){ 0 };
	if (!has(subject, MEASURE_PEAK))
		set_unknown(&of[FIGURE_PEAK_HEAP], run->why_no_peak ?: why_unwatched(run));
	else if (is_whole)
		take_peak_of_run(&of[FIGURE_PEAK_HEAP], run);
	else
		set_known(&of[FIGURE_PEAK_HEAP], amounts[MEASURE_PEAK],
			  "held by these calls' blocks when their process's heap was largest");
	if (has(subject, MEASURE_ALLOCATIONS))
		set_known(&of[FIGURE_ALLOCATIONS],
			  is_whole ? run->allocated.blocks : amounts[MEASURE_ALLOCATIONS],
			  "blocks, of %s in all",
			  units_bytes(is_whole ? run->allocated.bytes : amounts[MEASURE_ALLOCATED])
				  .text);
}

static void take_cpu_states(struct figure *of, const struct stat_subject *subject)
{
	static const enum measure states[] = { MEASURE_RUNNING, MEASURE_BLOCKED,
					       MEASURE_PREEMPTED };

	for (size_t i = 0; i < G_N_ELEMENTS(states); i++)
		if (has(subject, states[i]))
			set_known(&of[FIGURE_RUNNING + i], subject->total.work.amounts[states[i]],
				  "in calls, over all threads%s",
				  subject->run->raw ? "" : ", without the probes' cost");
		else
			set_unknown(&of[FIGURE_RUNNING + i], NEEDS_CPU);
}

static uint64_t probe_ns(const struct stat_subject *subject)
{
	const struct run *run = subject->run;

	return run->raw ? 0 : run->sampled ? run->probe_ns : subject->total.work.probe_ns;
}

static void take_work_time(struct figure *figure, const struct stat_subject *subject)
{
	const struct run *run = subject->run;
	const struct workload_total *total = &subject->total;
	const char *probes = run->raw ? "with" : "without";
	bool is_alone = run_real_thread_count(run) <= run->trace_count;
	/* A thread that waits may be waiting for another's probes, or for something else. */
	double span_ns =
		!run->sampled ? (double)total->work_span_ns
			      : (double)run->wall_ns - (is_alone ? (double)probe_ns(subject) : 0);

	if (subject->scope == SCOPE_CALLS)
		set_known(figure, total->work.time_ns,
			  "%s in %s%s outermost call%s, %s the probes' cost",
			  run->sampled              ? "sampled"
			  : total->work.has_counted ? "partly sampled"
						    : "wall-clock",
			  total->calls_estimated ? "~" : "", units_count(total->work.calls).text,
			  total->work.calls == 1 ? "" : "s", probes);
	else if (is_alone || run->raw)
		set_known(figure, span_ns, "from the first call to the last, %s the probes' cost",
			  probes);
	else
		set_known(figure, span_ns, "from the first call to the last, %s",
			  run->sampled ? "with the probes' cost"
				       : "without a thread's own probes, but with waits for other "
					 "threads' probes");
	if (figure->value < 1) {
		*figure = (struct figure){ 0 };
		set_unknown(figure, "too short to measure; give the program more to do");
	}
}

/* Whether the only thread waited too little to matter, even if it was all in these calls. */
static bool hardly_waited(const struct stat_subject *subject)
{
	const struct usage *usage = &subject->usage;

	return subject->run->thread_count == 1 && !subject->run->sampled &&
	       !run_has_stretches(subject->run) && usage->origin == USAGE_REAPED &&
	       usage->wall_ns <
		       cpu_ns(usage) + subject->total.work.time_ns / NEGLIGIBLE_WAIT_DIVISOR;
}

/* The probes' CPU time, without the recorder's pauses, in which the thread may not have run. */
static uint64_t probe_cpu_ns(const struct stat_subject *subject)
{
	const struct run *run = subject->run;
	double cost_ps = 0;

	/* Only the run's total has the probes of counted calls. */
	if (run->counted_calls && !run->raw)
		return run->probe_ns;
	for (uint32_t i = 0; i < run->thread_count; i++)
		cost_ps += (double)run->threads[i]->cost_ps;
	return MIN(probe_ns(subject), (uint64_t)(cost_ps / 1000));
}

/* The time in which the counted instructions ran. Its note names the figure that was used. */
static struct figure running_time(const struct figure *of, const struct stat_subject *subject)
{
	const struct work *work = &subject->total.work;
	uint64_t probes_ns = probe_cpu_ns(subject);
	struct figure time = { 0 };

	if (of[FIGURE_RUNNING].is_known)
		set_known(&time, of[FIGURE_RUNNING].value, "running time");
	else if (hardly_waited(subject))
		set_known(&time, work->time_ns, "work time (the program hardly waited)");
	else if (subject->scope == SCOPE_RUN && subject->run->complete &&
		 subject->usage.origin >= USAGE_TIMES && cpu_ns(&subject->usage) > probes_ns)
		set_known(&time, MIN(cpu_ns(&subject->usage) - probes_ns, work->time_ns),
			  subject->run->raw ? "CPU time" : "CPU time without the probes' cost");
	return time;
}

static void estimate_from_running_time(struct figure *of, const struct stat_subject *subject)
{
	struct figure running = running_time(of, subject);
	double clock_mhz = (double)subject->usage.clock_hz / HZ_PER_MHZ;

	if (clock_mhz > 0)
		set_known(&of[FIGURE_CLOCK], clock_mhz, "measured with a chain of additions");
	else
		set_unknown(&of[FIGURE_CLOCK],
			    "not in this trace; run 'ctrace stat' where it was recorded");
	if (running.is_known && clock_mhz > 0)
		set_known(&of[FIGURE_CYCLES], running.value * clock_mhz / NS_PER_US,
			  "estimated: clock rate x %s", running.note);
	else
		set_unknown(&of[FIGURE_CYCLES], running.is_known
							? "needs the clock rate"
							: "needs the running time: " NEEDS_CPU);
	if (of[FIGURE_CPU_USE].is_known)
		return;
	if (running.is_known && of[FIGURE_WORK_TIME].is_known)
		set_known(&of[FIGURE_CPU_USE], 100 * running.value / of[FIGURE_WORK_TIME].value,
			  "%s / work time; 100%% is one processor", running.note);
	else if (subject->scope != SCOPE_RUN)
		set_unknown(&of[FIGURE_CPU_USE], NEEDS_CPU);
}

static const char *why_no_counters(const struct usage *usage)
{
	if (usage->origin != USAGE_REAPED)
		return "only 'ctrace record' reads hardware counters, for a whole run";
	switch (usage->counter_trouble) {
	case 0:
		return NULL;
	case EACCES:
	case EPERM:
	case ENOSYS:
		return "perf_event_open was forbidden; it takes kernel.perf_event_paranoid=2 or "
		       "less, and in a container --cap-add=PERFMON";
	case EBUSY:
		return "the counters missed part of the run; stop other profilers, and on a hybrid "
		       "processor keep to the fast cores with taskset";
	default:
		return "the machine has no counters, like most virtual ones; record on a real one";
	}
}

static void take_hardware(struct figure *of, const struct usage *usage)
{
	const char *source = "hardware counter: all user-mode code, with the probes";

	if (why_no_counters(usage) || !usage->hardware_instructions) {
		set_unknown(&of[FIGURE_HARDWARE_INSTRUCTIONS],
			    why_no_counters(usage) ?: "the counter stood still");
		return;
	}
	set_known(&of[FIGURE_HARDWARE_INSTRUCTIONS], usage->hardware_instructions, "%s", source);
	set_known(&of[FIGURE_HARDWARE_CYCLES], usage->hardware_cycles, "%s", source);
	set_known(&of[FIGURE_HARDWARE_CPI],
		  (double)usage->hardware_cycles / usage->hardware_instructions,
		  "hardware cycles / hardware instructions");
}

/* Without the compiler's count, uses the hardware's, with the cycles and time that match it. */
static void take_instructions(struct figure *of, const struct stat_subject *subject)
{
	if (has(subject, MEASURE_INSTRUCTIONS)) {
		set_known(&of[FIGURE_INSTRUCTIONS],
			  subject->total.work.amounts[MEASURE_INSTRUCTIONS],
			  "counted by the compiler; unprobed code is not counted");
	} else if (of[FIGURE_HARDWARE_INSTRUCTIONS].is_known) {
		of[FIGURE_INSTRUCTIONS] = of[FIGURE_HARDWARE_INSTRUCTIONS];
		of[FIGURE_CYCLES] = of[FIGURE_HARDWARE_CYCLES];
		set_known(&of[FIGURE_WORK_TIME], of[FIGURE_WALL].value,
			  "the wall time, as for the counters");
		for (int id = FIGURE_HARDWARE_INSTRUCTIONS; id <= FIGURE_HARDWARE_CPI; id++)
			of[id] = (struct figure){ 0 };
	} else {
		set_unknown(&of[FIGURE_INSTRUCTIONS],
			    "compile with -fplugin-arg-ctrace-instructions");
	}
}

static double mips(double instructions, double time_ns)
{
	return instructions * NS_PER_US / time_ns;
}

static void take_rates(struct figure *of)
{
	double instructions = of[FIGURE_INSTRUCTIONS].value;

	for (int id = FIGURE_CPI; id <= FIGURE_MIPS; id++)
		set_unknown(&of[id], "needs the instructions");
	if (!of[FIGURE_INSTRUCTIONS].is_known)
		return;
	if (!of[FIGURE_CYCLES].is_known)
		set_unknown(&of[FIGURE_CPI], "needs the cycles");
	else if (instructions > 0)
		set_known(&of[FIGURE_CPI], of[FIGURE_CYCLES].value / instructions,
			  of[FIGURE_CYCLES].value > SUSPECT_CPI * instructions
				  ? "cycles / instructions; so high that much of the time may have "
				    "gone to code that is not counted"
				  : "cycles / instructions");
	if (of[FIGURE_WORK_TIME].is_known)
		set_known(&of[FIGURE_MIPS], mips(instructions, of[FIGURE_WORK_TIME].value),
			  "millions of instructions in a second of work time");
	else
		set_unknown(&of[FIGURE_MIPS], "needs the work time");
}

static void take_required(struct figure *of, const struct stat_subject *subject)
{
	const struct target *target = &subject->target;
	const struct work *work = &subject->total.work;
	struct units budget = units_duration(target->budget_ns);

	if (!of[FIGURE_INSTRUCTIONS].is_known)
		set_unknown(&of[FIGURE_REQUIRED], "needs the instructions");
	else if (target->budget_ns)
		set_known(&of[FIGURE_REQUIRED],
			  mips(of[FIGURE_INSTRUCTIONS].value, target->budget_ns) / target->k,
			  "to do all of the work in %s: instructions / budget / k", budget.text);
	else if (of[FIGURE_MIPS].is_known)
		set_known(&of[FIGURE_REQUIRED], of[FIGURE_MIPS].value / target->k,
			  "to be as fast as this run, at full load: MIPS / k");
	else
		set_unknown(&of[FIGURE_REQUIRED], "needs MIPS, or --budget");
	if (subject->scope != SCOPE_CALLS || work->calls < 2 || !work->heaviest_instructions ||
	    subject->run->sampled)
		return;
	set_known(&of[FIGURE_HEAVIEST_CALL], work->heaviest_instructions,
		  "instructions, with its callees'");
	if (target->budget_ns)
		set_known(&of[FIGURE_HEAVIEST_REQUIRED],
			  mips(work->heaviest_instructions, target->budget_ns) / target->k,
			  "to do any one call in %s", budget.text);
}

void figures_derive(struct cpu_figures *figures, const struct stat_subject *subject)
{
	struct figure *of = figures->of;

	*figures = (struct cpu_figures){ 0 };
	if (subject->scope == SCOPE_RUN) {
		take_whole_run(of, subject);
		take_hardware(of, &subject->usage);
	} else {
		take_filtered(of, subject);
	}
	take_heap(of, subject);
	take_cpu_states(of, subject);
	take_work_time(&of[FIGURE_WORK_TIME], subject);
	estimate_from_running_time(of, subject);
	take_instructions(of, subject);
	take_rates(of);
	take_required(of, subject);
}

void figures_derive_thread(struct cpu_figures *figures, const struct stat_subject *subject,
			   const struct thread_work *thread)
{
	struct stat_subject of_thread = *subject;

	of_thread.scope = SCOPE_CALLS;
	of_thread.total = (struct workload_total){ .work = thread->work };
	figures_derive(figures, &of_thread);
}
